"""The measures that credit silence."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg.cli.main import main
from cisnet_mmseg.metrics.detection import auc


@pytest.mark.parametrize("seed", range(5))
def test_the_auc_is_scikit_learns(seed):
    from sklearn.metrics import roc_auc_score

    scores, truths = np.random.default_rng(seed).integers(0, [[9], [2]], (2, 60))
    expected = roc_auc_score(truths, scores)
    assert auc(scores[truths == 1], scores[truths == 0]) == pytest.approx(expected)


def test_a_set_with_empty_images_gets_them_from_unstretched_maps(capsys):
    # Whether there is an object, then the map's level on its place and beside it.
    cases = [
        (1, 200, 0),
        (1, 128, 0),
        (1, 127, 0),
        (1, 0, 255),
        (0, 127, 0),
        (0, 0, 128),
        (0, 3, 0),
    ]
    for i, (has_object, on, beside) in enumerate(cases):
        for folder, levels in (("masks", (255 * has_object, 0)), ("maps", (on, beside))):
            pixels = np.zeros((20, 20), np.uint8)
            pixels[:8, :8], pixels[12:, 12:] = levels
            Path(folder).mkdir(exist_ok=True)
            Image.fromarray(pixels).save(f"{folder}/{i}.png")
    assert main(["score", "maps", "masks", "--report", "r"]) == 0
    ((figures,),) = (x.values() for x in json.loads(Path("r/scores.json").read_text()).values())
    found = [figures[key] for key in ("found", "false_alarms", "AUC")]
    assert found == pytest.approx([2 / 4, 1 / 3, 10 / 12])
    assert "False alarms" in capsys.readouterr().out
    assert "False alarms" in Path("r/report.html").read_text()
    assert main(["score", "maps", "masks", "--exclude", "4", "5", "6"]) == 0
    assert "False alarms" not in capsys.readouterr().out
