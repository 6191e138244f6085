// A file as text to edit, in the encodings that the server reads: UTF-8, UTF-16 and Windows-1252.

/** A text area is slow to type in beyond this. */
const LARGEST_EDITED_BYTES = 1 << 20;

/**
 * UTF-16 has a byte order mark, or else a zero byte in each ASCII character.
 * @param {Uint8Array} bytes
 */
function encodingOf(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const zero = bytes.subarray(0, 16).indexOf(0);
  return zero < 0 ? "utf-8" : zero % 2 ? "utf-16le" : "utf-16be";
}

/** @param {Uint8Array} bytes */
function decode(bytes) {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/**
 * Null for a file that is too large to edit, is not text, as when it is compressed, or cannot be read. Such a file is
 * sent as it is.
 * @param {File} file
 */
export async function editableText(file) {
  const content = file.size <= LARGEST_EDITED_BYTES ? await file.arrayBuffer().catch(() => null) : null;
  const text = content && decode(new Uint8Array(content));
  return text === null || /[\0-\x08\x0e-\x19\x1c-\x1f]/.test(text) ? null : text;
}
