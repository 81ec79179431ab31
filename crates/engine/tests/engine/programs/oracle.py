"""Runs each plan on standard input in CPython, with the tools of the tests' server, and prints what came of it."""
import json
import sys
import textwrap
from types import SimpleNamespace


def outcome(plan):
    written = []

    def get(n):
        if n % 7 == 0:
            raise RuntimeError
        return SimpleNamespace(n=n + 1)

    def put(n):
        written.append({"n": n})
        return SimpleNamespace(n=get(n).n - 1)

    names = {"get": get, "put": put}
    exec("def plan():\n" + textwrap.indent(plan, "    "), names)
    try:
        return {"result": names["plan"](), "written": written}
    except (RuntimeError, ZeroDivisionError):
        return {"written": written}


json.dump([outcome(plan) for plan in json.load(sys.stdin)], sys.stdout)
