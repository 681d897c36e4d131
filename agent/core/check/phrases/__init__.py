"""The check's vocabulary in English, Indonesian, Vietnamese and Chinese.

A phrase is a regular expression over folded text: lower case, straight quotes, and Simplified
characters for Traditional ones. `~` stands for a few more words of the same clause.
"""

import re

LETTER = "a-z\u00df-\u024f\u1e00-\u1eff"
EDGE = f"(?!(?<=[{LETTER}])[{LETTER}])"  # `\b` would see no edge between "ok" and "订单"
GAP = r"[^,.;!?。\n]{0,36}?"


def either(*choices: str) -> str:
    return f"(?:{'|'.join(choices).replace('~', GAP)})"


def phrases(*choices: str) -> re.Pattern[str]:
    """Any of the choices, as whole words."""
    return re.compile(f"{EDGE}(?! ){either(*choices)}{EDGE}")
