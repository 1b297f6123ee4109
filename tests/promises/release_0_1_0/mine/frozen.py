custom_imports = dict(
    allow_failed_imports=False, imports=[
        'cisnet_mmseg',
    ])
default_hooks = dict(
    checkpoint=dict(interval=1, max_keep_ckpts=2, type='PlainCheckpointHook'),
    epoch_seed=dict(type='EpochSeedHook'),
    features=dict(max_gb=16, type='FeatureCacheHook'),
    finite=dict(type='FiniteStepHook'),
    logger=dict(interval=50, type='MainRankLoggerHook'),
    param_scheduler=dict(type='ParamSchedulerHook'),
    sampler_seed=dict(type='DistSamplerSeedHook'),
    timer=dict(type='IterTimerHook'),
    visualization=dict(type='CODVisualizationHook'),
    weights=dict(type='WeightsHook'))
default_scope = 'mmseg'
env_cfg = dict(
    cudnn_benchmark=True,
    dist_cfg=dict(backend='nccl'),
    mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0))
launcher = 'none'
load_from = 'start.safetensors'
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
        rounds=2,
        sharpen=1.5,
        type='CISNetHead'),
    neck=dict(
        in_channels=32,
        out_channels=4,
        stem_channels=2,
        type='TokenPyramid',
        width=4),
    precision='float32',
    test_cfg=dict(mode='whole'),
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
    518,
    518,
)
test_cfg = dict(type='TestLoop')
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='data',
        holdout=0.2,
        images='/tmp/example/photos',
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
            'CAMO',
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
train_cfg = dict(max_epochs=32, type='EpochBasedTrainLoop', val_interval=8)
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        data_root='data',
        holdout=0.2,
        images='/tmp/example/photos',
        masks='/tmp/example/masks',
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(type='LoadAnnotations'),
            dict(
                size=56,
                type='FixedViews',
                views=[
                    dict(),
                    dict(aspect=1.4, flip=True, rotate=25, zoom=(
                        0.9,
                        1.5,
                    )),
                    dict(aspect=1.4, rotate=15, zoom=(
                        0.3,
                        0.7,
                    )),
                    dict(aspect=1.4, flip=True, rotate=90, zoom=(
                        0.6,
                        1.0,
                    )),
                    dict(aspect=1.4, rotate=180, zoom=(
                        1.0,
                        1.6,
                    )),
                ]),
            dict(type='PackSegInputs'),
        ],
        sets=[
            'CAMO',
        ],
        split='train',
        type='CODDataset'),
    num_workers=0,
    sampler=dict(shuffle=True, type='DefaultSampler'))
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(
        size=448,
        type='FixedViews',
        views=[
            dict(),
            dict(aspect=1.4, flip=True, rotate=25, zoom=(
                0.9,
                1.5,
            )),
            dict(aspect=1.4, rotate=15, zoom=(
                0.3,
                0.7,
            )),
            dict(aspect=1.4, flip=True, rotate=90, zoom=(
                0.6,
                1.0,
            )),
            dict(aspect=1.4, rotate=180, zoom=(
                1.0,
                1.6,
            )),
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
                        448,
                        448,
                    ),
                    type='Resize'),
                dict(
                    backend='pillow',
                    interpolation='bicubic',
                    scale=(
                        518,
                        518,
                    ),
                    type='Resize'),
                dict(
                    backend='pillow',
                    interpolation='bicubic',
                    scale=(
                        588,
                        588,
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
        holdout=0.2,
        images='/tmp/example/photos',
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
            'CAMO',
        ],
        split='val',
        trained_on=
        '06ef324521c982f4 10ca33ab77a175f8 170221d66d066e06 181177bde69210e8 37f45062301f33db 41ce695991af6aad 4cbc4da203cbc6f0 4e8518a915265bd6 51dd3706126c023e 80fa1134a2e3a759 96afd1129d78a569 a16c5f732d6cae7b b337d4377d584ffd ba15f533e7dea93c cbea9c36aebc900e ffa24d1b8d300749',
        type='CODDataset'),
    num_workers=0,
    sampler=dict(shuffle=False, type='DefaultSampler'))
val_evaluator = dict(type='CODMetric')
views = [
    dict(),
    dict(aspect=1.4, flip=True, rotate=25, zoom=(
        0.9,
        1.5,
    )),
    dict(aspect=1.4, rotate=15, zoom=(
        0.3,
        0.7,
    )),
    dict(aspect=1.4, flip=True, rotate=90, zoom=(
        0.6,
        1.0,
    )),
    dict(aspect=1.4, rotate=180, zoom=(
        1.0,
        1.6,
    )),
]
visualizer = dict(
    alpha=0.4,
    name='visualizer',
    type='CODVisualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
    ])
work_dir = 'mine'
