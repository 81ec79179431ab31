// The notice that replaces a crashed page. It is JavaScript because after a trap, such as a stack overflow, calling
// back into WebAssembly may only trap again.

const NOTICE = `<div class="crash" role="alert">
  <h2>Planwire hit a bug and stopped</h2>
  <p>Your last save is safe. Reload to go on from there.</p>
  <pre></pre>
  <a class="button primary" href="">Reload</a>
</div>`;

let crashed = false;

export function hasCrashed() {
  return crashed;
}

export function showNotice(cause) {
  if (crashed) return;
  crashed = true;
  // An open modal dialog would cover the notice, so the notice replaces the page.
  document.body.innerHTML = NOTICE;
  document.querySelector(".crash pre").textContent = cause;
}

export function showNoticeOnTrap() {
  const inspect = (error) => {
    // Running out of the browser's own stack is a RangeError, or in Firefox an InternalError.
    const isOverflow = ["RangeError", "InternalError"].includes(error?.name) && error.stack?.includes("wasm");
    if (error instanceof WebAssembly.RuntimeError || isOverflow) showNotice(String(error));
  };
  addEventListener("error", (event) => inspect(event.error));
  addEventListener("unhandledrejection", (event) => inspect(event.reason));
}
