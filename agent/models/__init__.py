from agent.models.analyses import Analysis
from agent.models.cases import Case, Play, Replay
from agent.models.dashboard import Dashboard, DaySummary
from agent.models.demo import DemoHistory
from agent.models.instructions import Instructions
from agent.models.prices import ModelPrice
from agent.models.privacy import Privacy
from agent.models.routing import RouterExample
from agent.models.runs import ProviderMessage, Run, Step
from agent.models.verdicts import Verdict

__all__ = [
    "Analysis",
    "Case",
    "Dashboard",
    "DaySummary",
    "DemoHistory",
    "Instructions",
    "ModelPrice",
    "Play",
    "Privacy",
    "ProviderMessage",
    "Replay",
    "RouterExample",
    "Run",
    "Step",
    "Verdict",
]
