from agent.models.analyses import Analysis
from agent.models.dashboard import Dashboard, DaySummary
from agent.models.demo import DemoHistory
from agent.models.prices import ModelPrice
from agent.models.routing import RouterExample
from agent.models.runs import ProviderMessage, Run, Step
from agent.models.verdicts import Verdict

__all__ = [
    "Analysis",
    "Dashboard",
    "DaySummary",
    "DemoHistory",
    "ModelPrice",
    "ProviderMessage",
    "RouterExample",
    "Run",
    "Step",
    "Verdict",
]
