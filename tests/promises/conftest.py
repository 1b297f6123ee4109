from ..runs.conftest import _seeded_offline_in_mmseg  # noqa: F401
