// Fetches and calls the WebAssembly modules that src/bin builds. A failure is `{ crash }`, `{ isLate }`, or else a
// download that failed.

const PATIENCE_MS = 120_000;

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
    // After a trap its memory cannot be trusted, so the next need gets a new instance.
    module = undefined;
    throw { crash: String(thrown) };
  }
}

// The worker lives for this one call, so it can neither freeze nor crash the page.
export async function callInWorker(name, args) {
  const worker = new Worker(new URL("pdf-worker.js", document.baseURI), { type: "module" });
  let timer;
  const { reply, fault } = await new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, { fault: { isLate: true } });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({ fault: {} });
    worker.postMessage({ name, args });
  });
  clearTimeout(timer);
  worker.terminate();
  if (fault) throw fault;
  return reply;
}
