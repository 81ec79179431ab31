# shellcheck shell=bash
# Packages and installs what `build_app` left in dist/. Source it from the project's root, after setup.sh.

packages="${target_dir:?}/packages"

package_site() {
    local site="$packages/planwire-site"
    rm -rf "$site"
    mkdir -p "$packages"
    cp -R dist "$site"
    cp LICENSE-APACHE LICENSE-MIT "$site"
    # Has GitHub Pages publish the files as they are.
    touch "$site/.nojekyll"
    # The variable keeps macOS from adding a ._ file beside each one.
    COPYFILE_DISABLE=1 tar -czf "$site.tar.gz" -C "$packages" planwire-site
    rm -r "$site"
}

package_binary() {
    say "Building planwire with the app inside"
    PLANWIRE_APP="$PWD/dist" MEMORY_SERVE_QUIET=1 cargo build --locked --release -p planwire --features app,temporal
    mkdir -p "$packages"
    install "$target_dir/release/planwire" "$packages/planwire"
}

# choose_bin_dir CURRENT_FOLDER [--prefix DIR]: sets bin_dir, and fails now rather than after a long build.
choose_bin_dir() {
    local prefix
    case "$#:${2:-}" in
    1:) prefix="$HOME/.local" ;;
    2:--prefix=?*) prefix="${2#--prefix=}" ;;
    3:--prefix) prefix="$3" ;;
    esac
    [[ -n "${prefix:-}" ]] || fail "Usage: ./dev install [--prefix DIR]"
    # A shell leaves the tilde of --prefix=~/DIR as it is.
    [[ "$prefix/" != \~/* ]] || prefix="$HOME${prefix:1}"
    [[ "$prefix" == /* ]] || prefix="$1/$prefix"
    { mkdir -p "$prefix/bin" && [[ -w "$prefix/bin" ]]; } ||
        fail "Cannot write to $prefix/bin. Choose a folder of your own with --prefix."
    bin_dir="$(cd "$prefix/bin" && pwd)"
}

# install_binary USERS_PATH
install_binary() {
    local found
    install "$packages/planwire" "$bin_dir/planwire"
    say "Installed $bin_dir/planwire"
    found="$(PATH="$1" type -P planwire || true)"
    if [[ "$found" -ef "$bin_dir/planwire" ]]; then
        say "Start it with: planwire serve"
        return
    elif [[ -n "$found" ]]; then
        say "Your PATH finds $found instead. Remove that, or add this line to your shell's profile:"
    else
        say "That folder is not on your PATH. Add this line to your shell's profile, such as ~/.bashrc or ~/.zshrc:"
    fi
    # shellcheck disable=SC2016 # The user's shell expands it.
    printf '    export PATH=%q:"$PATH"\n' "$bin_dir" >&2
}
