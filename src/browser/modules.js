// Fetches and calls the WebAssembly modules that src/bin builds. A failure is `{ crash }`, `{ isLate }`, or else a
// download that failed.

const PATIENCE_MS = 120_000;

// The second module's instance on this thread, and what a worker needs to make its own.
let module;
let parts;
let fetching;
let attempts = 0;

export function isReady() {
  return module !== undefined;
}

async function download(name) {
  // The names of these files carry no hash, so a cached copy may be of another version. And a browser remembers a
  // failed import under its address.
  const glueUrl = new URL(`${name}.js?${Date.now()}-${attempts++}`, document.baseURI).href;
  const response = await fetch(new URL(`${name}_bg.wasm`, document.baseURI), { cache: "no-cache" });
  if (!response.ok) throw new Error(`status ${response.status}`);
  const canStream = response.headers.get("Content-Type") === "application/wasm";
  const compiling = canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
  return { glueUrl, compiled: await compiling };
}

async function fetchAnew() {
  const fetched = await download("formats");
  const glue = await import(fetched.glueUrl);
  await glue.default({ module_or_path: fetched.compiled });
  [module, parts] = [glue, fetched];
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

// The worker lives for this one call, or until `signal` aborts it, so it can neither freeze nor crash the page.
export async function callInWorker(moduleName, name, args, signal) {
  const { glueUrl, compiled } = (moduleName === "formats" && parts) || (await download(moduleName));
  signal.throwIfAborted();
  const worker = new Worker(new URL("worker.js", document.baseURI), { type: "module" });
  let timer;
  const { reply, fault } = await new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, { fault: { isLate: true } });
    signal.onabort = worker.onerror = () => resolve({ fault: {} });
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage({ glueUrl, compiled, name, args });
  });
  clearTimeout(timer);
  worker.terminate();
  if (fault) throw fault;
  return reply;
}
