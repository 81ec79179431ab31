// The browser's decoder, for the engine's `text` module.

export function decodeStrictly(label, bytes) {
  return new TextDecoder(label, { fatal: true }).decode(bytes);
}

export function decodeLossily(label, bytes) {
  return new TextDecoder(label).decode(bytes);
}
