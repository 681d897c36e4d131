"""The encoder's download, against a stand-in for the hub and for the model."""

import huggingface_hub
import pytest

from agent.search import encoder


class Hub:
    def __init__(self, folder):
        self.folder, self.failures, self.requests, self.pauses = folder, 0, 0, []

    def path(self, name):
        return self.folder / name.replace("/", "-")

    def cached(self, model, name):
        return str(self.path(name)) if self.path(name).exists() else None

    def fetch(self, model, name, force_download=False):
        self.requests += 1
        if name == encoder.FILES[-1] and self.failures:
            self.failures -= 1
            raise ConnectionError("cut off")
        if force_download or not self.path(name).exists():
            self.path(name).write_text("whole")


class Model:
    def __init__(self, *files):
        if any(file.read_text() != "whole" for file in files):
            raise ValueError("damaged")


@pytest.fixture
def hub(monkeypatch, settings, tmp_path):
    hub = Hub(tmp_path)
    settings.DESKHAND_ENCODER = True
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.fetch)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", hub.cached)
    monkeypatch.setattr(encoder, "Encoder", Model)
    monkeypatch.setattr(encoder, "sleep", hub.pauses.append)
    return hub


def in_background():
    told = []
    encoder.download_in_background(then=lambda: told.append(encoder.encoder())).join(30)
    return told


def test_a_running_process_notices_a_download_and_loads_it_once(hub):
    assert (encoder.encoder(), hub.requests) == (None, 0)
    encoder.download()
    assert isinstance(encoder.encoder(), Model)
    assert encoder.encoder() is encoder.encoder()


def test_half_a_download_is_not_used(hub):
    hub.failures = 1
    with pytest.raises(ConnectionError):
        encoder.download()
    assert encoder.encoder() is None


def test_a_failed_download_is_tried_again_after_growing_pauses(hub):
    hub.failures = 7
    assert [type(each) for each in in_background()] == [Model]
    assert hub.pauses == [60, 240, 960, 3840, 15360, 21600, 21600]


def test_damaged_files_are_fetched_again(hub):
    for name in encoder.FILES:
        hub.path(name).write_text("wh")
    assert encoder.encoder() is None
    assert [type(each) for each in in_background()] == [Model]


def test_nothing_is_fetched_when_it_is_switched_off_or_already_there(hub, settings):
    settings.DESKHAND_ENCODER = False
    assert (in_background(), hub.requests) == ([], 0)
    encoder.download()
    settings.DESKHAND_ENCODER, hub.requests = True, 0
    assert (in_background(), hub.requests) == ([], 0)
