from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Real prices and charging records, kept beside the checkout because their licences are not ours."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data sets are not beside the checkout")
    return folder
