"""Testing."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..data.layouts import BENCHMARKS
from ..data.options import DataOptions, choose_sets, datasets
from ..data.root import DataRoot
from ..datasets.dataset import CODDataset
from ..devices import choose_device
from ..engine.weight_files import read_checkpoint
from ..errors import InputError
from ..evaluation.metric import CODMetric
from ..inference.search import Search
from ..io import StrPath
from ..io.outputs import OutputFolder
from ..zoo.description import preprocessing_of
from ..zoo.shipped import MODELS, model_title
from ..zoo.source import ModelSource
from .configs import benchmark_config, config_for, own_description
from .holdout import skip_training_images
from .runs import configure, running


def test(
    model: StrPath,
    checkpoint: StrPath | None = None,
    data: DataOptions | None = None,
    *,
    work_dir: StrPath | None = None,
    out: StrPath | None = None,
    edges: StrPath | None = None,
    report: StrPath | None = None,
    overwrite: bool = False,
    search: str | None = None,
    min_confidence: float | None = None,
    tta: bool = False,
    show: bool = False,
    show_dir: StrPath | None = None,
    wait_time: float = 2,
    options: Mapping[str, Any] | None = None,
    device: Any = None,
    compiled: bool = False,
    launcher: str = "none",
) -> dict[str, float]:
    """Scores a model as ``cisnet test`` does. Returns ``<set>/<measure>`` and ``<measure>``.

    Example: ``test("mine", data=DataOptions(images="photos", masks="masks"))["S"]``

    Args:
        model: A shipped model's name, a work folder, a file of weights, or a config.
        checkpoint: The weights, if ``model`` is a config.
        data: Where the images are. Those of your own that the model learnt from are left out.
        out: A folder for the probability maps. ``edges`` is one for EAMNet's edge maps.
        report: A folder for the tables and the HTML report.
        overwrite: Also replace files there that are no unchanged outputs.
        search: With ``min_confidence``, as for :class:`Predictor`, whose maps these are.
        tta: Average over the config's flips and scales, with one look at each.
        show: Show each prediction for ``wait_time`` seconds. ``show_dir`` saves those pictures.
        options: Settings to change in the config, such as ``{"model.precision": "float32"}``.
    """
    device = choose_device(device, long_run=True)
    source = ModelSource.find(model, checkpoint)
    if source.config or model in MODELS:
        cfg = config_for(model, source.weights)
    elif tta:
        raise InputError("--tta takes its scales from a config. Give one ahead of the weights.")
    else:
        cfg = benchmark_config(own_description(read_checkpoint(source.weights), source.weights))
    configure(cfg, model, data, work_dir, options, compiled, launcher, device)
    choose_sets(cfg, "test_dataloader", data.sets if data else ())
    cfg.load_from, cfg.resume = source.weights, False
    cfg.train_dataloader = cfg.train_cfg = cfg.optim_wrapper = cfg.param_scheduler = None
    if data and data.images:
        for dataset in datasets(cfg, ("test_dataloader",)):
            dataset.holdout = 0.0
    skip_training_images(cfg)
    if tta and search not in (None, "fast"):
        raise InputError("--tta takes one look at each view. Leave it out, or --search.")
    _set_search(cfg, dict(search=search, min_confidence=min_confidence))
    if show or show_dir:
        if "visualization" not in cfg.default_hooks:
            raise InputError("Set default_hooks.visualization=dict(type='CODVisualizationHook').")
        cfg.default_hooks.visualization.update(draw=True, show=show, wait_time=wait_time)
        if show_dir:
            cfg.visualizer.save_dir = str(show_dir)
    if out:
        _metric(cfg, "--out", "CODMetric", "IoUMetric").output_dir = str(out)
    if edges:
        if out and Path(edges).resolve() == Path(out).resolve():
            raise InputError("--edges and --out would write the same files. Give two folders.")
        _metric(cfg, "--edges", "CODMetric").edge_dir = str(edges)
        cfg.model.test_cfg.edges = True
    if report:
        metric = _metric(cfg, "--report", "CODMetric")
        metric.report_dir = str(report)
        metric.setdefault("method", model_title(model))
    for metric in _metrics(cfg) if overwrite else ():
        if metric.type == "CODMetric":
            metric.overwrite = True
    if tta:
        for dataset in datasets(cfg, ("test_dataloader",)):
            dataset.pipeline = cfg.tta_pipeline
        cfg.model = dict(cfg.tta_model, module=cfg.model)
    theirs = [(m.get("output_dir"), "*.png") for m in _metrics(cfg) if m.type != "CODMetric"]
    with ExitStack() as stack:
        for folder, pattern in [*theirs, (show_dir, "vis_data/vis_image/*.png")]:
            if folder:
                stack.enter_context(
                    OutputFolder(Path(folder), overwrite).filled_by_a_library(pattern)
                )
        runner = stack.enter_context(running(cfg, device))
        dataset = runner.test_dataloader.dataset
        if not (data and data.sets) and (others := _other_benchmarks(dataset)):
            runner.logger.warning(f"The config leaves out {others}. To score them too, use --sets.")
        for metric in runner.test_evaluator.metrics:
            if isinstance(metric, CODMetric):
                metric.check_outputs([dataset.get_data_info(i) for i in range(len(dataset))])
        return runner.test()


def _other_benchmarks(dataset: Any) -> str:
    """Names the COD benchmarks in the data root that a test on some of them would pass over."""
    if not isinstance(dataset, CODDataset) or dataset.source or not {*dataset.sets} < {*BENCHMARKS}:
        return ""
    root = DataRoot(dataset.data_root)
    return ", ".join(x for x in BENCHMARKS if x not in dataset.sets and root.load(x, "test"))


def _set_search(cfg: Any, asked: dict[str, Any]) -> None:
    if asked := {key: value for key, value in asked.items() if value is not None}:
        cfg.model.test_cfg = dict(cfg.model.get("test_cfg") or {}, **asked)
    search = Search.of_model(cfg.model)
    if search != Search() and cfg.model.type == "EncoderDecoder":
        cfg.model.update(type="CODSegmentor", precision="float32")
    steps = {step["type"] for step in preprocessing_of(cfg)} - {"Resize", "PackSegInputs"}
    if search != Search() and (cfg.model.type != "CODSegmentor" or steps):
        raise InputError(
            "A test with the search needs an EncoderDecoder or a CODSegmentor whose pipeline only "
            "resizes. Use `cisnet predict`, and `cisnet score` on its maps."
        )


def _metrics(cfg: Any) -> list[Any]:
    return cfg.test_evaluator if isinstance(cfg.test_evaluator, list) else [cfg.test_evaluator]


def _metric(cfg: Any, flag: str, *types: str) -> Any:
    metrics = _metrics(cfg)
    for metric in metrics:
        if metric.type in types or (flag == "--out" and len(metrics) == 1):
            return metric
    raise InputError(f"{flag} needs {' or '.join(types)} in the config's test_evaluator.")
