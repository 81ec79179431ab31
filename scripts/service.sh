#!/usr/bin/env bash
# Runs a server for a test on 127.0.0.1, and kills it when the standard input ends. So it cannot outlive the test.
#   service.sh temporal PORT FILE       keeps its data in FILE
#   service.sh postgres PORT            has the user `planwire`, who needs no password, and keeps nothing
#   service.sh postgres-tls PORT FILE   takes other users only with TLS and a password, and puts its certificate in FILE
set -euo pipefail
# shellcheck source=scripts/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
set_up_temporal || fail "Temporal and Postgres come by micromamba. Install it, and try again."

case "$1" in
temporal)
    # Without the pragma it takes twice as long over a run.
    temporal server start-dev --ip 127.0.0.1 --port "$2" --db-filename "$3" --headless --log-level error \
        --sqlite-pragma journal_mode=wal </dev/null &
    trap 'kill -KILL $!; wait' EXIT
    ;;
postgres | postgres-tls)
    data=$(mktemp -d)
    as_user=(env)
    if [[ $EUID == 0 ]]; then
        chown nobody "$data"
        as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    fi
    cd "$data"
    "${as_user[@]}" initdb --pgdata "$data" --username planwire --auth trust --encoding UTF8 --locale C --no-sync >/dev/null
    if [[ $1 == postgres-tls ]]; then
        "${as_user[@]}" openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=planwire \
            -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE
        cp server.crt "$3"
        echo 'ssl = on' >>postgresql.conf
        printf '%s\n' 'host all planwire 127.0.0.1/32 trust' 'hostssl all all 127.0.0.1/32 scram-sha-256' >pg_hba.conf
    fi
    "${as_user[@]}" postgres -D "$data" -h 127.0.0.1 -p "$2" -k '' -c max_connections=200 </dev/null &
    trap 'kill -QUIT $!; wait; rm -rf "$data"' EXIT
    ;;
esac
cat >/dev/null
