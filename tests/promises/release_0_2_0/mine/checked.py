custom_imports = dict(
    allow_failed_imports=False, imports=[
        'cisnet_mmseg',
    ])
default_hooks = dict(
    checkpoint=dict(interval=1, max_keep_ckpts=2, type='PlainCheckpointHook'),
    device=dict(type='DeviceHook'),
    epoch_seed=dict(type='EpochSeedHook'),
    features=dict(max_gb=16, type='FeatureCacheHook'),
    finite=dict(type='FiniteStepHook'),
    logger=dict(interval=50, type='MainRankLoggerHook'),
    param_scheduler=dict(type='ParamSchedulerHook'),
    process=dict(type='TuneProcessHook'),
    resume=dict(type='ResumeHook'),
    sampler_seed=dict(type='DistSamplerSeedHook'),
    timer=dict(type='IterTimerHook'),
    visualization=dict(type='CODVisualizationHook'),
    weights=dict(type='WeightsHook'),
    work_folder=dict(type='WorkFolderHook'))
default_scope = 'mmseg'
env_cfg = dict(
    cudnn_benchmark=True,
    dist_cfg=dict(backend='nccl'),
    mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0))
exclude = [
    'CAMO/camourflage_00419',
    'CAMO/camourflage_00442',
    'CAMO/camourflage_00509',
    'CAMO/camourflage_00650',
    'CAMO/camourflage_00764',
    'CAMO/camourflage_00912',
]
launcher = 'none'
load_from = None
log_level = 'INFO'
log_processor = dict(
    by_epoch=True, mean_pattern='.*(loss|time|iou|acc_seg).*', window_size=50)
model = dict(
    backbone=dict(
        blocks=(
            1,
            2,
        ),
        checkpoint='backbone.safetensors',
        class_token=True,
        depth=2,
        embed_dim=16,
        img_size=56,
        model_name='vit_small_patch14_dinov2',
        num_heads=2,
        type='FrozenViT'),
    data_preprocessor=dict(
        bgr_to_rgb=True,
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        size_divisor=1,
        std=[
            58.395,
            57.12,
            57.375,
        ],
        type='CODDataPreProcessor'),
    decode_head=dict(
        channels=4,
        in_channels=[
            4,
            4,
            4,
            4,
        ],
        kernels=[
            (
                1,
                3,
            ),
        ],
        loss_decode=dict(type='StructureLoss', weighted_bce=False),
        num_classes=2,
        num_heads=1,
        rounds=1,
        sharpen=1.5,
        type='CISNetHead'),
    neck=dict(out_channels=4, stem_channels=4, type='TokenPyramid', width=4),
    precision='float32',
    presence_head=dict(
        calibration=(
            1.3,
            0.13,
            -0.25,
        ),
        channels=4,
        in_channels=32,
        type='PresenceHead'),
    test_cfg=dict(mode='whole', search='normal'),
    train_cfg=dict(),
    type='CODSegmentor')
optim_wrapper = dict(
    clip_grad=dict(clip_value=0.5, type='value'),
    constructor='FusedOptimWrapperConstructor',
    optimizer=dict(lr=0.005, type='AdamW', weight_decay=0.05),
    type='OptimWrapper')
param_scheduler = [
    dict(by_epoch=False, end=50, start_factor=0.05, type='LinearLR'),
    dict(convert_to_iter_based=True, type='CosineAnnealingLR'),
]
randomness = dict(seed=0)
resume = False
size = (
    56,
    56,
)
test_cfg = dict(type='TestLoop')
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='data',
        holdout=0.2,
        images='/tmp/example/images',
        masks='/tmp/example/masks',
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                backend='pillow',
                interpolation='bicubic',
                scale=(
                    56,
                    56,
                ),
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackSegInputs'),
        ],
        sets=[
            'CHAMELEON',
            'CAMO',
            'COD10K',
            'NC4K',
        ],
        split='test',
        type='CODDataset'),
    num_workers=0,
    sampler=dict(shuffle=False, type='DefaultSampler'))
test_evaluator = dict(type='CODMetric')
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        backend='pillow',
        interpolation='bicubic',
        scale=(
            56,
            56,
        ),
        type='Resize'),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
train_cfg = dict(max_epochs=100, type='EpochBasedTrainLoop', val_interval=100)
train_dataloader = dict(
    batch_size=4,
    dataset=dict(
        data_root='data',
        exclude=[
            'CAMO/camourflage_00419',
            'CAMO/camourflage_00442',
            'CAMO/camourflage_00509',
            'CAMO/camourflage_00650',
            'CAMO/camourflage_00764',
            'CAMO/camourflage_00912',
        ],
        holdout=0.2,
        images='/tmp/example/images',
        masks='/tmp/example/masks',
        pipeline=[
            dict(
                size=56,
                type='SearchViews',
                views=[
                    dict(),
                    dict(far=0.2, flip=True, of='object'),
                    dict(night=0.2, of='collage'),
                    dict(far=0.1, night=0.2, of='distractor'),
                    dict(far=0.35, night=0.3, of='object', rotate=180),
                    dict(
                        aspect=1.4,
                        flip=True,
                        night=0.2,
                        rotate=25,
                        zoom=(
                            0.6,
                            1.6,
                        )),
                    dict(flip=True, night=0.25, of='background'),
                    dict(
                        aspect=1.4,
                        flip=True,
                        night=0.15,
                        rotate=15,
                        zoom=(
                            0.25,
                            0.6,
                        )),
                    dict(aspect=1.4, rotate=180, zoom=(
                        0.9,
                        2.0,
                    )),
                    dict(far=0.1, flip=True, of='collage'),
                ]),
            dict(type='PackSegInputs'),
        ],
        scenes=2,
        sets=[
            'CAMO',
        ],
        split='train',
        type='CODDataset'),
    num_workers=0,
    sampler=dict(shuffle=True, type='DefaultSampler'))
train_pipeline = [
    dict(
        size=56,
        type='SearchViews',
        views=[
            dict(),
            dict(far=0.2, flip=True, of='object'),
            dict(night=0.2, of='collage'),
            dict(far=0.1, night=0.2, of='distractor'),
            dict(far=0.35, night=0.3, of='object', rotate=180),
            dict(
                aspect=1.4, flip=True, night=0.2, rotate=25, zoom=(
                    0.6,
                    1.6,
                )),
            dict(flip=True, night=0.25, of='background'),
            dict(
                aspect=1.4,
                flip=True,
                night=0.15,
                rotate=15,
                zoom=(
                    0.25,
                    0.6,
                )),
            dict(aspect=1.4, rotate=180, zoom=(
                0.9,
                2.0,
            )),
            dict(far=0.1, flip=True, of='collage'),
        ]),
    dict(type='PackSegInputs'),
]
tta_model = dict(type='CODTTAModel')
tta_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        transforms=[
            [
                dict(
                    backend='pillow',
                    interpolation='bicubic',
                    scale=(
                        42,
                        42,
                    ),
                    type='Resize'),
                dict(
                    backend='pillow',
                    interpolation='bicubic',
                    scale=(
                        56,
                        56,
                    ),
                    type='Resize'),
                dict(
                    backend='pillow',
                    interpolation='bicubic',
                    scale=(
                        70,
                        70,
                    ),
                    type='Resize'),
            ],
            [
                dict(direction='horizontal', prob=0.0, type='RandomFlip'),
                dict(direction='horizontal', prob=1.0, type='RandomFlip'),
            ],
            [
                dict(type='LoadAnnotations'),
            ],
            [
                dict(type='PackSegInputs'),
            ],
        ],
        type='TestTimeAug'),
]
val_cfg = dict(type='ValLoop')
val_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='data',
        exclude=[
            'CAMO/camourflage_00419',
            'CAMO/camourflage_00442',
            'CAMO/camourflage_00509',
            'CAMO/camourflage_00650',
            'CAMO/camourflage_00764',
            'CAMO/camourflage_00912',
        ],
        holdout=0.2,
        images='/tmp/example/images',
        masks='/tmp/example/masks',
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                backend='pillow',
                interpolation='bicubic',
                scale=(
                    56,
                    56,
                ),
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackSegInputs'),
        ],
        scenes=2,
        sets=[
            'CAMO',
        ],
        split='val',
        type='CODDataset'),
    num_workers=0,
    sampler=dict(shuffle=False, type='DefaultSampler'))
val_evaluator = dict(type='CODMetric')
views = [
    dict(),
    dict(far=0.2, flip=True, of='object'),
    dict(night=0.2, of='collage'),
    dict(far=0.1, night=0.2, of='distractor'),
    dict(far=0.35, night=0.3, of='object', rotate=180),
    dict(aspect=1.4, flip=True, night=0.2, rotate=25, zoom=(
        0.6,
        1.6,
    )),
    dict(flip=True, night=0.25, of='background'),
    dict(aspect=1.4, flip=True, night=0.15, rotate=15, zoom=(
        0.25,
        0.6,
    )),
    dict(aspect=1.4, rotate=180, zoom=(
        0.9,
        2.0,
    )),
    dict(far=0.1, flip=True, of='collage'),
]
visualizer = dict(
    alpha=0.4,
    name='visualizer',
    type='CODVisualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
    ])
work_dir = 'mine'
workers_on_gpu = 4
