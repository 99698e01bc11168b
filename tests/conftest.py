import gc

import pytest
from hypothesis import HealthCheck, settings

gc.set_threshold(100_000)  # The default spends much of the time on searching big vocabularies for cycles.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in ("browser", "hosting"):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path_factory, monkeypatch):
    """No test sees or changes the tokenizers that the user has stored."""
    monkeypatch.setenv("TOKENARENA_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("TOKENARENA_PUBLIC", raising=False)
    monkeypatch.delenv("SPACE_ID", raising=False)
