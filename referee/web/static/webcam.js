// Single pictures from this device's camera.

import { html } from "./dom.js";

const JPEG_QUALITY = 0.92;
export const NO_CAMERA = "No camera can be used. Allow it beside the address, or choose a photo.";

/** @param {string} [deviceId] without one, a camera that faces away from the screen is preferred */
export function openCamera(deviceId) {
  const which = deviceId ? { deviceId } : { facingMode: "environment" };
  return navigator.mediaDevices.getUserMedia({ video: { ...which, width: 1920, height: 1080 } });
}

/**
 * @param {HTMLVideoElement} video
 * @returns {Promise<Blob | null>}
 */
export function stillOf(video) {
  const canvas = html("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  return new Promise((done) => canvas.toBlob(done, "image/jpeg", JPEG_QUALITY));
}
