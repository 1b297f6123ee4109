default_scope = "mmseg"
custom_imports = dict(imports=["cisnet_mmseg"], allow_failed_imports=False)

env_cfg = dict(
    cudnn_benchmark=True,
    mp_cfg=dict(mp_start_method="fork", opencv_num_threads=0),
    dist_cfg=dict(backend="nccl"),
)
randomness = dict(seed=0)

default_hooks = dict(
    process=dict(type="TuneProcessHook"),
    work_folder=dict(type="WorkFolderHook"),
    resume=dict(type="ResumeHook"),
    device=dict(type="DeviceHook"),
    timer=dict(type="IterTimerHook"),
    logger=dict(type="MainRankLoggerHook", interval=50),
    param_scheduler=dict(type="ParamSchedulerHook"),
    checkpoint=dict(type="PlainCheckpointHook", interval=1, max_keep_ckpts=2),
    sampler_seed=dict(type="DistSamplerSeedHook"),
    epoch_seed=dict(type="EpochSeedHook"),
    finite=dict(type="FiniteStepHook"),
    visualization=dict(type="CODVisualizationHook"),
    weights=dict(type="WeightsHook"),
)
visualizer = dict(
    type="CODVisualizer", name="visualizer", alpha=0.4, vis_backends=[dict(type="LocalVisBackend")]
)
# The training score is averaged over the same steps as the losses.
log_processor = dict(by_epoch=True, window_size=50, mean_pattern=r".*(loss|time|iou|acc_seg).*")
log_level = "INFO"

tta_model = dict(type="CODTTAModel")
load_from = None
resume = False
