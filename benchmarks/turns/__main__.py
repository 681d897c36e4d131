"""Times Deskhand's own overhead beside LangGraph's, with a model server that answers at once.

pip install '.[peers]'
python -m benchmarks.turns [TURNS]
"""

import sys
from functools import partial
from statistics import median

from benchmarks.turns.bench import EMAIL, QUESTION, Turn, bench, deskhand, race, summary

with bench():
    from benchmarks.turns.peer import langgraph_agent

    with langgraph_agent() as agent:

        def langgraph(durability: str) -> Turn:
            return partial(agent.conversation(EMAIL, durability), QUESTION)

        contenders = {
            "Deskhand": deskhand,
            "LangGraph, each step saved before the next": partial(langgraph, "sync"),
            "LangGraph, saved in the background (its default)": partial(langgraph, "async"),
        }
        times = race(contenders, int(sys.argv[1]) if sys.argv[1:] else 300)

ours = median(times["Deskhand"])
for name, each in times.items():
    print(f"{name:<50}{summary(each)}   Deskhand takes {ours / median(each):.2f} of this")
