// Fetches and calls the page's second WebAssembly module, which src/bin/formats.rs builds.

let module;
let fetching;
let attempts = 0;

export function isReady() {
  return module !== undefined;
}

async function fetchAnew() {
  // The names of these files carry no hash, so a cached copy may be of another version. And a browser remembers a
  // failed import under its address.
  const glue = await import(new URL(`formats.js?${Date.now()}-${attempts++}`, document.baseURI).href);
  const response = await fetch(new URL("formats_bg.wasm", document.baseURI), { cache: "no-cache" });
  if (!response.ok) throw new Error(`status ${response.status}`);
  await glue.default({ module_or_path: response });
  module = glue;
}

export async function fetchModule() {
  if (!module) await (fetching ??= fetchAnew().finally(() => (fetching = undefined)));
}

export function callModule(name, args) {
  try {
    return module.call(name, args);
  } catch (thrown) {
    if (typeof thrown === "string") throw thrown;
    // After a trap its memory cannot be trusted, so the next need gets a new instance.
    module = undefined;
    throw JSON.stringify(`Planwire hit a bug, or ran out of memory, in \`${name}\` (${thrown}).`);
  }
}
