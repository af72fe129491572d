import pytest

# These are about forms, packs, Slack and the model, so they meet PostgreSQL only with --long.
ALIKE_ON_BOTH = {"answering", "asking", "delivery", "drafting", "own_policies", "short_form"}


def pytest_collection_modifyitems(config, items):
    def is_spare(item):
        return item.path.match("flow/*") and item.path.stem[5:] in ALIKE_ON_BOTH and "[postgres" in item.name

    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=list(filter(is_spare, items)))
        items[:] = [item for item in items if not is_spare(item)]


@pytest.fixture
def store(either_store):
    return either_store
