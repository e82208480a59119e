// Turns frames into JPEG, off the page's own thread.

const canvas = new OffscreenCanvas(1, 1);
const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: { bitmap, quality } }) => {
  try {
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.drawImage(bitmap, 0, 0);
    postMessage(await canvas.convertToBlob({ type: "image/jpeg", quality }));
  } catch {
    postMessage(null);
  } finally {
    bitmap.close();
  }
};
