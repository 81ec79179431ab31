"""Prints, as JSON, the CPU milliseconds that LangGraph and LlamaIndex take to run steps that do next to nothing.

Usage: overhead.py STEPS RUNS. Imports and building the graph are left out of the time.
"""

import asyncio
import json
import operator
import sys
import time
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send
from workflows import Workflow, step
from workflows.events import Event, StartEvent, StopEvent

SIZE, RUNS = map(int, sys.argv[1:])


class Carried(TypedDict):
    number: int


class Gathered(TypedDict):
    total: Annotated[int, operator.add]


def langgraph_runner(graph, start, key):
    compiled = graph.compile()
    return lambda: compiled.invoke({key: start}, {"recursion_limit": 2 * SIZE})[key]


def langgraph_chain():
    graph, previous = StateGraph(Carried), START
    for name in map(str, range(SIZE)):
        graph.add_node(name, lambda state: {"number": state["number"] + 1})
        graph.add_edge(previous, name)
        previous = name
    return langgraph_runner(graph, 0, "number")


def langgraph_cycle():
    graph = StateGraph(Carried)
    graph.add_node("count", lambda state: {"number": state["number"] + 1})
    graph.set_entry_point("count")
    graph.add_conditional_edges("count", lambda state: "count" if state["number"] < SIZE else [])
    return langgraph_runner(graph, 0, "number")


def langgraph_fan_out():
    graph = StateGraph(Gathered)
    graph.add_node("each", lambda number: {"total": number})
    graph.set_conditional_entry_point(lambda _: [Send("each", number) for number in range(SIZE)])
    return langgraph_runner(graph, 0, "total")


class Asked(Event):
    number: int


class Answered(Event):
    number: int


class Counting(Workflow):
    @step
    async def begin(self, _: StartEvent) -> Asked:
        return Asked(number=1)

    @step
    async def count(self, event: Asked) -> Asked | StopEvent:
        return Asked(number=event.number + 1) if event.number < SIZE else StopEvent(result=event.number)


class Scattering(Workflow):
    @step
    async def scatter(self, _: StartEvent) -> list[Asked]:
        return [Asked(number=number) for number in range(SIZE)]

    @step
    async def each(self, event: Asked) -> Answered:
        return Answered(number=event.number)

    @step
    async def gather(self, events: list[Answered]) -> StopEvent:
        return StopEvent(result=sum(event.number for event in events))


def llama_runner(workflow):
    async def finish():
        return await workflow.run()

    return lambda: asyncio.run(finish())


def milliseconds(run, expected):
    began = time.process_time()
    result = run()
    if result != expected:
        sys.exit(f"A peer gave {result} instead of {expected}.")
    return 1000 * (time.process_time() - began)


TOTAL = sum(range(SIZE))
TRIALS = [
    ("chain", "LangGraph, a chain", langgraph_chain(), SIZE),
    ("chain", "LangGraph, one step in a cycle", langgraph_cycle(), SIZE),
    ("chain", "LlamaIndex, one step in a cycle", llama_runner(Counting(timeout=None)), SIZE),
    ("fan-out", "LangGraph", langgraph_fan_out(), TOTAL),
    ("fan-out", "LlamaIndex", llama_runner(Scattering(timeout=None)), TOTAL),
]
json.dump(
    [
        {"shape": shape, "name": name, "times": [milliseconds(run, expected) for _ in range(RUNS)]}
        for shape, name, run, expected in TRIALS
    ],
    sys.stdout,
)
