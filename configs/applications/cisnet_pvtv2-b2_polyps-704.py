# Polyps (the paper's Section 5.2): Kvasir-SEG and CVC-ClinicDB, each split 80/20 by name.
_base_ = ["../cisnet/cisnet_pvtv2-b2_704.py"]

train_dataloader = dict(dataset=dict(sets=["Kvasir-SEG", "CVC-ClinicDB"]))
test_dataloader = dict(dataset=dict(sets=["Kvasir-SEG", "CVC-ClinicDB"]))
test_evaluator = dict(measures=["meanDice", "meanIoU", "wF", "S", "maxE", "MAE"])
