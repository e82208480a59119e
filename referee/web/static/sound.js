// The voice and the noises. All are made here, so there is nothing to download.

import { byId, remembered } from "./dom.js";

const PLAIN_VOICES = /Samantha|Daniel|Karen/; // a Mac also has some that sing or bleat

let audio = null;
let speechTimer; // the voice waits for the noises
let isMuted = remembered("muted") === "yes";

// Browsers keep a page silent until it has been touched.
const isAllowed = () => navigator.userActivation?.hasBeenActive ?? audio !== null;

function swell(peak, riseS, lengthS, start) {
  const gain = new GainNode(audio, { gain: 0 });
  gain.gain.setValueAtTime(0.0001, start);
  gain.gain.exponentialRampToValueAtTime(peak, start + riseS);
  gain.gain.exponentialRampToValueAtTime(0.0001, start + lengthS);
  gain.connect(audio.destination);
  return gain;
}

function noise(lengthS, sample, start) {
  const buffer = audio.createBuffer(1, lengthS * audio.sampleRate, audio.sampleRate);
  buffer.copyToChannel(Float32Array.from({ length: buffer.length }, sample), 0);
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.start(start);
  return source;
}

function glide(parameter, start, ...stops) {
  parameter.setValueAtTime(stops[0][1], start);
  for (const [atS, value] of stops.slice(1)) parameter.exponentialRampToValueAtTime(value, start + atS);
}

function tone(type, lengthS, start, ...pitches) {
  const source = new OscillatorNode(audio, { type });
  glide(source.frequency, start, ...pitches);
  source.start(start);
  source.stop(start + lengthS);
  return source;
}

const white = () => Math.random() * 2 - 1;

// Each returns how long to wait before the voice.
const NOISES = {
  explosion(start) {
    const rumble = new BiquadFilterNode(audio, { type: "lowpass" });
    glide(rumble.frequency, start, [0, 3500], [1.2, 90]);
    noise(1.6, white, start).connect(rumble).connect(swell(0.7, 0.01, 1.6, start));
    tone("sine", 0.9, start, [0, 130], [0.7, 32]).connect(swell(0.6, 0.01, 0.9, start));
    return 0.6;
  },
  sizzle(start) {
    const crackle = () => white() * (Math.random() < 0.004 ? 3 : 0.3);
    const hiss = new BiquadFilterNode(audio, { type: "highpass", frequency: 3500 });
    noise(2.2, crackle, start).connect(hiss).connect(swell(0.8, 0.06, 2.2, start));
    return 0.6;
  },
  // "Heyyy!": a buzz that rises and falls, through the two resonances of a mouth going from "eh" to "ee".
  protest(start) {
    const throat = tone("sawtooth", 0.8, start, [0, 230], [0.18, 390], [0.8, 210]);
    const voice = swell(0.9, 0.07, 0.85, start);
    voice.gain.setValueAtTime(0.8, start + 0.55);
    for (const [from, to] of [[700, 340], [1750, 2400]]) {
      const mouth = new BiquadFilterNode(audio, { type: "bandpass", Q: 6 });
      glide(mouth.frequency, start, [0, from], [0.7, to]);
      throat.connect(mouth).connect(voice);
    }
    return 0.8;
  },
  fanfare(start) {
    [392, 523, 659, 784].forEach((pitch, i) => {
      const [at, lengthS] = [start + i * 0.15, i === 3 ? 1.4 : 0.4];
      tone("triangle", lengthS, at, [0, pitch]).connect(swell(0.4, 0.02, lengthS, at));
    });
    return 0.9;
  },
};

function wake() {
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone's silent switch mutes it
  audio ??= new AudioContext();
  audio.resume();
}

// Any other would send the players' names to the browser's maker.
function localVoice() {
  const merit = (voice) => 4 * voice.lang.startsWith("en") + 2 * voice.default + PLAIN_VOICES.test(voice.name);
  const voices = window.speechSynthesis?.getVoices().filter((voice) => voice.localService) ?? [];
  return voices.sort((one, other) => merit(other) - merit(one))[0];
}

// Stops what is being said, and what is about to be.
export function hush() {
  clearTimeout(speechTimer);
  window.speechSynthesis?.cancel();
}

export function announce(noises, sentences) {
  if (isMuted) return;
  wake();
  let waitS = 0;
  // Noises given to a context that is not running would all go off at the first touch.
  if (audio.state === "running" || isAllowed()) {
    for (const name of new Set(noises.filter(Boolean))) waitS += NOISES[name](audio.currentTime + waitS);
  }
  const words = sentences.filter(Boolean).join(" ");
  const voice = localVoice();
  if (!words || !voice) return;
  hush();
  const utterance = Object.assign(new SpeechSynthesisUtterance(words), { voice, lang: voice.lang });
  speechTimer = setTimeout(() => speechSynthesis.speak(utterance), waitS * 1000);
}

export function startSound() {
  localVoice(); // browsers list their voices only some time after they are first asked
  const toggle = byId("sound");
  let wasAllowed = isAllowed();
  const label = () => (toggle.textContent = isMuted ? "Sound off" : wasAllowed ? "Sound on" : "Tap for sound");
  document.addEventListener("click", (event) => {
    if (event.target === toggle && (wasAllowed || isMuted)) {
      isMuted = remembered("muted", isMuted ? "no" : "yes") === "yes";
    }
    if (isMuted) {
      hush();
      audio?.close();
      audio = null;
    } else {
      wake();
      if (!wasAllowed) window.speechSynthesis?.speak(new SpeechSynthesisUtterance("")); // Safari wants one in a tap
    }
    wasAllowed = true;
    label();
  });
  label();
}
