# Any other argument of Lightning's Trainer can be added, as in +trainer.profiler=simple.
accelerator: auto  # or cpu, gpu, cuda, mps
# On each node: a number, or auto for every GPU. Both are 1, except under torchrun.
devices: ${oc.decode:${oc.env:LOCAL_WORLD_SIZE,1}}
num_nodes: ${oc.decode:${oc.env:GROUP_WORLD_SIZE,1}}
precision: auto  # or 32, bf16, int8
batch_subwords: null  # 2,048 on a CPU and 16,384 on a GPU
callbacks: ${callbacks}
