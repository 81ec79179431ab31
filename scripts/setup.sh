# shellcheck shell=bash
# Finds or installs the tools that the project needs, and puts them on the PATH. Source it from the project's root.
# Tools go in a per-user cache, so that a fresh clone reuses them.

cache_dir="${XDG_CACHE_HOME:-$HOME/.cache}/planwire"
rust_version=1.96.0
trunk_version=0.21.14
wasm_target=wasm32-unknown-unknown
target_dir="${CARGO_TARGET_DIR:-$PWD/target}"

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# conda_install FOLDER PACKAGE...
conda_install() {
    say "Installing ${*:2} into $1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

set_up_trunk() {
    local root="$cache_dir/trunk-$trunk_version"
    PATH="$root/bin:$PATH"
    if ! has trunk; then
        say "Building Trunk into $root (a few minutes, once)"
        cargo install --debug --locked --root "$root" trunk --version "$trunk_version"
    fi
}

# The program must be of exactly the library's version.
set_up_bindgen() {
    local version root
    version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/[^0-9.]//gp;}' Cargo.lock)
    root="$cache_dir/bindgen-$version"
    PATH="$root:$PATH"
    if [[ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version"* ]]; then
        say "Building wasm-bindgen $version into $root (a few minutes, once)"
        cargo build --locked -p planwire-bindgen
        mkdir -p "$root" && cp "$target_dir/debug/planwire-bindgen" "$root/wasm-bindgen"
        hash -r
    fi
}

has_wasm_target() {
    has rustc && [[ -d "$(rustc --print target-libdir --target "$wasm_target" 2>/dev/null)" ]]
}

set_up_rust() {
    local conda_rust="$cache_dir/rust-$rust_version"
    has cc || fail "Rust needs a C compiler to link with. Install one (build-essential, or Xcode's command line tools)."
    if [[ -x "$conda_rust/bin/trunk" ]]; then
        PATH="$conda_rust/bin:$PATH"
    elif has_wasm_target && has trunk && has wasm-opt; then
        : # The machine's own tools will do.
    elif has micromamba; then
        # Ahead of rustup, whose route compiles Trunk for minutes and leaves it to download wasm-opt.
        conda_install "$conda_rust" "rust=$rust_version" "rust-std-$wasm_target=$rust_version" trunk binaryen
        PATH="$conda_rust/bin:$PATH"
    elif has_wasm_target || { has rustup && rustup target add "$wasm_target"; }; then
        set_up_trunk
    else
        fail "Rust with the $wasm_target target is needed. Install rustup (https://rustup.rs) or micromamba, and try again."
    fi
    set_up_bindgen
}

find_node() {
    local conda_node="$cache_dir/node-22"
    PATH="$conda_node/bin:$PATH"
    if ! has npm || ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
        has micromamba || fail "Node.js 20 or later is needed. Install it (https://nodejs.org), and try again."
        conda_install "$conda_node" nodejs=22
        hash -r
    fi
}

# npm_install FOLDER [OPTION...]
npm_install() {
    find_node
    if [[ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]]; then
        say "Installing the packages of $1/"
        (cd "$1" && npm ci --no-audit --no-fund "${@:2}")
    fi
}

set_up_node() { npm_install tests; }
set_up_editor() { npm_install editor --ignore-scripts; }

# apt_install PACKAGE...: fails where Debian's packages cannot be installed without asking for a password.
apt_install() {
    has apt-get && [[ $EUID == 0 ]] || return 1
    say "Installing $*"
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# The real servers that tests/real-apis.spec.ts plans for. Fails where they cannot be had.
set_up_real_apis() {
    local servers="$cache_dir/gitea-1.25.5-mailpit-1.30.1"
    [[ -x "$servers/bin/gitea" && -x "$servers/bin/mailpit" ]] ||
        { has micromamba && conda_install "$servers" gitea=1.25.5 mailpit=1.30.1; }
}

# A Temporal server and Postgres, for the tests and benchmarks of runs on those. Fails where they cannot be had.
set_up_temporal() {
    local root="$cache_dir/temporal-1.7.0-postgres-18"
    # Postgres does not run as root, and another user cannot reach into root's home.
    [[ $EUID != 0 ]] || root="/var/cache/planwire/${root##*/}"
    PATH="$root/bin:$PATH"
    [[ -x "$root/bin/temporal" && -x "$root/bin/postgres" ]] ||
        { has micromamba && conda_install "$root" temporalio-cli=1.7.0 postgresql=18; }
}

# The peer of the server's benchmark, with the newer Node.js that it needs. Fails where they cannot be had.
set_up_node_red() {
    local root="$cache_dir/node-red-5.0.7"
    [[ -x "$root/bin/node" ]] || { has micromamba && conda_install "$root" nodejs=22; } || return
    [[ -e "$root/node_modules/node-red/red.js" ]] ||
        PATH="$root/bin:$PATH" npm install --prefix "$root" --ignore-scripts --no-audit --no-fund node-red@5.0.7 >&2
}

# Other writers and a reader of workbooks, which ours are tested against. Fails where they cannot be had.
set_up_workbook_tools() {
    local python
    for python in /usr/bin/python3 python3; do
        if "$python" -c 'import openpyxl, xlwt' 2>/dev/null; then return; fi
    done
    apt_install python3-openpyxl python3-xlwt
}

set_up_browser_tests() {
    set_up_node
    if [[ -n "${CHROMIUM:-}" ]] || has chromium || has chromium-browser || has google-chrome; then return; fi
    apt_install chromium fonts-dejavu-core || (cd tests && npx playwright install chromium) ||
        fail "The browser tests need Chromium. Install it, or set CHROMIUM to its path."
}
