/**
 * 64-bit FNV-1a of the UTF-16 code units, as 16 hex digits. Project folders are named by it, so it
 * can never change. It is not cryptographic: `crypto.subtle` costs the hook about 2 ms.
 */
export function hash(text: string): string {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let i = 0; i < text.length; i++) {
    low = (low ^ text.charCodeAt(i)) >>> 0;
    // The prime is 2^40 + 0x1b3.
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, "0") + low.toString(16).padStart(8, "0");
}

/** The first hex digits of a hash. It hashes twice, or texts that differ only at the end would share most of them. */
export function shortHash(text: string, length: number): string {
  return hash(hash(text)).slice(0, length);
}
