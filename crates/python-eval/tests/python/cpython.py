"""Runs each [code, input] on standard input, and writes for each the repr of `result`, or the exception."""

import ast, json, sys, warnings

warnings.simplefilter("ignore")
PRELUDE = """
import base64, collections, csv, io, json, math, re, zoneinfo
from collections import Counter, OrderedDict, defaultdict
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo
true, false, null = True, False, None

def print(*values, **options):
    pass

def _field(owner, name):
    if isinstance(owner, dict) and (name in owner or not hasattr(owner, name)):
        return owner[name]
    return getattr(owner, name)
"""


class Fields(ast.NodeTransformer):
    """Gives `x.field` its meaning in a plan."""

    def visit_Call(self, node):
        node.func.is_called = True
        return self.generic_visit(node)

    def visit_Attribute(self, node):
        self.generic_visit(node)
        if hasattr(node, "is_called"):
            return node
        if isinstance(node.ctx, ast.Load):
            return ast.Call(ast.Name("_field", ast.Load()), [node.value, ast.Constant(node.attr)], [])
        return ast.Subscript(node.value, ast.Constant(node.attr), node.ctx)


known = {}
exec(PRELUDE, known)
outcomes = []
for code, given in json.load(sys.stdin):
    names = {**known, "input": given}
    try:
        exec(compile(ast.fix_missing_locations(Fields().visit(ast.parse(code))), "plan", "exec"), names)
        outcomes.append({"Ok": repr(names["result"])})
    except Exception as error:
        outcomes.append({"Err": type(error).__name__})
json.dump(outcomes, sys.stdout)
