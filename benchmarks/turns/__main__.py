"""Times one turn, of two tools and a reply, beside the agent frameworks.

They make three model calls. Deskhand looks ahead, and makes two: the reply and its check.

pip install '.[peers]'    # any that is missing is left out
python -m benchmarks.turns [TURNS]
"""

import sys
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.turns.bench import bench, deskhand, race, summary

with bench(), ExitStack() as stack:
    from benchmarks.turns import peers

    contenders = {"Deskhand, on PostgreSQL": deskhand}
    for name, build in {
        "LangGraph, PostgreSQL, each step saved before the next": partial(
            peers.langgraph, durability="sync"
        ),
        "LangGraph, PostgreSQL, saved meanwhile (its default)": partial(
            peers.langgraph, durability="async"
        ),
        "The same, told of all of Deskhand's tools": partial(
            peers.langgraph, durability="async", all_tools=True
        ),
        "LangGraph, in memory": peers.langgraph,
        "OpenAI Agents SDK, in memory": peers.openai_agents,
        "Pydantic AI, in memory": peers.pydantic_ai,
        "The openai client in a bare loop": peers.bare_client,
    }.items():
        try:
            contenders[name] = build(stack)
        except ImportError as missing:
            print(f"Left out: {name} ({missing})", file=sys.stderr)
    times = race(contenders, int(sys.argv[1]) if sys.argv[1:] else 300)

ours = median(next(iter(times.values())))
for name, each in times.items():
    print(f"{name:<56}{summary(each)}   Deskhand takes {ours / median(each):.2f} of this")
