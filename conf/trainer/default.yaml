_target_: lmms_pl.encoding.hardware.Hardware
accelerator: auto  # or cpu, gpu, cuda, mps
devices: 1  # or auto, for every GPU
num_nodes: 1
precision: auto  # or 32, bf16
batch_subwords: null  # 2,048 on a CPU and 16,384 on a GPU
