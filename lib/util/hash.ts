// The values of `hash`, `shortHash` and `hash32` are in users' files, so they must never change.

/**
 * 64-bit FNV-1a of the UTF-16 code units, as 16 hex digits. It is not cryptographic:
 * `crypto.subtle` costs the hook about 2 ms.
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

/**
 * The first hex digits of a hash. The text is hashed twice, because otherwise texts that differ
 * only at the end would share most of those digits.
 */
export function shortHash(text: string, length: number): string {
  return hash(hash(text)).slice(0, length);
}

/** 32-bit FNV-1a as a negative number, which keeps a conversation's list of sent rules small. */
export function hash32(text: string): number {
  let sum = 0x811c9dc5 | 0;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum | 0x80000000;
}

/**
 * SHA-1 as 40 hex digits, for caches. The hook runs without an optimising
 * compiler, so on more than a few pages this is far quicker than `hash`.
 */
export async function checksum(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-1", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
