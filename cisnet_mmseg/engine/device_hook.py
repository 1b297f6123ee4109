"""Names a run's device and precision, and keeps a GPU from changing its results."""

from mmengine.runner import Runner
from mmseg.registry import HOOKS

from ..devices import describe_setting, without_tf32
from ..errors import InputError
from ..models.segmentor import CODSegmentor
from .cleanup import CleaningHook
from .wrappers import unwrap


@HOOKS.register_module()
class DeviceHook(CleaningHook):
    """Logs the device and the precision, and makes ``model.precision`` hold in backward too."""

    priority = "VERY_HIGH"

    def before_run(self, runner: Runner) -> None:
        model = unwrap(runner.model)
        device = next(model.parameters()).device
        precision = model.precision if isinstance(model, CODSegmentor) else "float32"
        scaled = hasattr(runner.optim_wrapper, "loss_scaler")
        shown = "float16" if scaled and not isinstance(model, CODSegmentor) else precision
        runner.logger.info(f"Running on {describe_setting(device, shown)}")
        if isinstance(model, CODSegmentor) and precision == "float32" and device.type == "cuda":
            self.undo.enter_context(without_tf32())

    def before_train(self, runner: Runner) -> None:
        model, wrapper = unwrap(runner.model), runner.optim_wrapper
        if not isinstance(model, CODSegmentor):
            return
        if next(model.parameters()).device.type == "mps":  # only MMSegmentation's scripts get here
            raise InputError(
                "Batch norm's gradients are reported to be wrong on a Mac's GPU. Use `cisnet "
                "train`, which runs on its CPU."
            )
        if model.precision == "float16" and not hasattr(wrapper, "loss_scaler"):
            raise InputError(
                "float16 loses small gradients unless the loss is scaled. Set "
                "optim_wrapper.type=AmpOptimWrapper on a GPU, or model.precision=auto."
            )
        # Each replay of a CUDA graph overwrites the gradients of the one before.
        model.cuda_graphs = getattr(wrapper, "_accumulative_counts", 1) == 1
