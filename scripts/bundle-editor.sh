#!/usr/bin/env bash
# A Trunk hook. Bundles editor/ into one file, which the page fetches when it first shows Python.
set -euo pipefail
# shellcheck source=scripts/setup.sh
. scripts/setup.sh

set_up_editor
# The licence of CodeMirror and Lezer asks that it go with every copy.
notice="/* Includes CodeMirror and Lezer. $(<editor/node_modules/@codemirror/view/LICENSE) */"
editor/node_modules/.bin/esbuild editor/src/main.ts --bundle --minify --format=esm --target=es2022 --log-level=warning \
    --banner:js="$notice" --outfile="$TRUNK_STAGING_DIR/code-editor.js"
