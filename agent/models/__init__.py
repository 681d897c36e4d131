from agent.models.prices import ModelPrice
from agent.models.routing import RouterExample
from agent.models.runs import ProviderMessage, Run, Step

__all__ = [
    "ModelPrice",
    "ProviderMessage",
    "RouterExample",
    "Run",
    "Step",
]
