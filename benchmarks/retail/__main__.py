"""Measures Deskhand on τ²-bench's retail tasks. FOLDER holds db.json and tasks-train.json.

python -m benchmarks.retail actions FOLDER               # a scripted model makes the right calls
python -m benchmarks.retail play FOLDER --customer URL   # the configured model meets a customer
"""

import argparse
import os
import sys
from pathlib import Path

import django

import config  # noqa: F401  (it names the settings)
from benchmarks.conversations.customer import Endpoint
from benchmarks.retail.data import draw, read_folder


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    actions, play = commands.add_parser("actions"), commands.add_parser("play")
    for each in (actions, play):
        each.add_argument("folder", type=Path)
        each.add_argument("--only", nargs="+", metavar="ID", help="take these tasks and no others")
        each.add_argument("--out", type=Path, default=Path(os.devnull), help="for the transcripts")
    Endpoint.add_arguments(play, required=True)
    play.add_argument("--tasks", type=count, default=30, help="how many to draw")
    play.add_argument("--seed", type=int, default=1, help="of the draw")
    play.add_argument("--trials", type=count, default=1, help="of each task")
    play.add_argument("--at-once", type=count, default=1, help="conversations")
    return parser.parse_args()


def main() -> None:
    options = parse()
    try:
        shop, tasks = read_folder(options.folder)
        options.out.write_text("")  # a bad path fails now, before any model is paid
        if options.only:
            if unknown := set(options.only) - {task.id for task in tasks}:
                raise ValueError(f"There is no task {', '.join(sorted(unknown))}.")
            tasks = [task for task in tasks if task.id in options.only]
        elif options.command == "play":
            tasks = draw(tasks, options.tasks, options.seed)
    except (OSError, ValueError) as error:
        sys.exit(str(error))

    django.setup()
    from agent.evaluation.scratch import scratch_process
    from benchmarks.retail import actions, play

    with scratch_process() as process:
        if options.command == "actions":
            lines = process.call(actions.measure, shop, tasks, options.out)
        else:
            how = (Endpoint.of(options), options.trials, options.at_once, options.out)
            lines = process.call(play.measure, shop, tasks, *how)
    print("\n".join(lines))


if __name__ == "__main__":
    main()
