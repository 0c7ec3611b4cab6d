// What `bee` on PATH runs. Deno keeps one code cache for each URL, and V8 refuses one that was made
// under other flags. Without the query, `bee` and the hook line would keep replacing each other's.
import "../dist/bee.js?command";
