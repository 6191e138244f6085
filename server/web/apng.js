// Cuts one of the server's animated PNG files into still ones, since an img can neither pause nor step. It relies on
// how the server writes them: each frame fills the image, and is one chunk.

const SIGNATURE_BYTES = 8;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** @param {string} type @param {Uint8Array} data */
function makeChunk(type, data) {
  const chunk = new Uint8Array(data.length + 12);
  chunk.set(new TextEncoder().encode(type), 4);
  chunk.set(data, 8);
  let crc = ~0;
  for (let i = 4; i < chunk.length - 4; i++) crc = CRC_TABLE[(crc ^ chunk[i]) & 0xff] ^ (crc >>> 8);
  const numbers = new DataView(chunk.buffer);
  numbers.setUint32(0, data.length);
  numbers.setInt32(chunk.length - 4, ~crc);
  return chunk;
}

/**
 * @param {ArrayBuffer} file
 * @returns {{delayMs: number, still: () => Blob}[]}
 */
export function framesOf(file) {
  const numbers = new DataView(file);
  const head = [new Uint8Array(file, 0, SIGNATURE_BYTES)];
  const frames = [];
  for (let at = SIGNATURE_BYTES, delayMs = 0; at < file.byteLength; at += numbers.getUint32(at) + 12) {
    const type = String.fromCharCode(...new Uint8Array(file, at + 4, 4));
    const data = new Uint8Array(file, at + 8, numbers.getUint32(at));
    const still = () => {
      const pixels = makeChunk("IDAT", data.subarray(4)); // after the chunk's sequence number
      return new Blob([...head, pixels, makeChunk("IEND", new Uint8Array())], { type: "image/png" });
    };
    if (["IHDR", "sRGB", "PLTE"].includes(type)) head.push(makeChunk(type, data));
    if (type === "fcTL") delayMs = (1000 * numbers.getUint16(at + 28)) / numbers.getUint16(at + 30);
    if (type === "fdAT") frames.push({ delayMs, still });
  }
  return frames;
}
