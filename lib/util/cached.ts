/** Returns a map's value for a key, and computes and stores it on first use. */
export function cached<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  compute: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, value = compute());
  return value;
}
