"""Reads robots.txt as RFC 9309 describes it. Python's own parser knows no wildcards."""

import re
from dataclasses import dataclass, field
from string import ascii_letters, digits, punctuation
from urllib.parse import quote, urlsplit

NAME = "Deskhand"
UNRESERVED = f"{ascii_letters}{digits}-._~"


@dataclass(frozen=True)
class Robots:
    rules: list[tuple[str, bool]] = field(default_factory=list)  # a pattern, and whether it allows
    sitemaps: list[str] = field(default_factory=list)

    def allows(self, url: str) -> bool:
        """The longest matching pattern decides, and Allow wins a tie."""
        parts = urlsplit(url)
        path = _normalised(f"{parts.path or '/'}{'?' if parts.query else ''}{parts.query}")
        path = path.replace("*", "%2A").replace("$", "%24")
        found = [
            (len(pattern), allows) for pattern, allows in self.rules if _matches(pattern, path)
        ]
        return max(found, default=(0, True))[1]


def read_robots(text: str) -> Robots:
    """Returns the rules of all the groups that name Deskhand, or else of those for everyone."""
    groups: dict[str, list[tuple[str, bool]]] = {}
    agents: set[str] = set()
    sitemaps, has_rules = [], False
    for line in re.split(r"[\r\n]", text):
        key, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        match key.lower():
            case "user-agent":
                if has_rules:
                    agents, has_rules = set(), False
                agent = re.split(r"[^a-z_*-]", value.lower())[0]
                if agent in (NAME.lower(), "*"):
                    agents.add(agent)
                    groups.setdefault(agent, [])
            case "allow" | "disallow" as rule:
                has_rules = True
                for agent in agents if value else ():
                    groups[agent].append((_normalised(value), rule == "allow"))
            case "sitemap":
                sitemaps.append(value)
    return Robots(groups.get(NAME.lower(), groups.get("*", [])), sitemaps)


def _normalised(path: str) -> str:
    def spell(code: re.Match[str]) -> str:
        letter = chr(int(code[1], 16))
        return letter if letter in UNRESERVED else code[0].upper()

    return re.sub(r"%([0-9a-fA-F]{2})", spell, quote(path, safe=punctuation))


def _matches(pattern: str, path: str) -> bool:
    """Matches without a regular expression, which many wildcards would make very slow."""
    pattern = pattern[:-1] if pattern.endswith("$") else f"{pattern}*"
    first, *others = pattern.replace("$", "%24").split("*")
    if not others or not path.startswith(first):
        return path == first
    place = len(first)
    for part in others[:-1]:
        if (place := path.find(part, place)) < 0:
            return False
        place += len(part)
    return path[place:].endswith(others[-1])
