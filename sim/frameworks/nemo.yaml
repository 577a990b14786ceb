# For NeMo AutoModel's TrainFinetuneRecipeForNextTokenPrediction.
seed: ${data_seed}

model:
  _target_: nemo_automodel.NeMoAutoModelForCausalLM.from_pretrained
  pretrained_model_name_or_path: ${base}
  torch_dtype: ${dtype}
  attn_implementation: sdpa
  use_liger_kernel: false

peft:  # if lora
  _target_: nemo_automodel.components._peft.lora.PeftConfig  # if lora
  target_modules: "*_proj"  # if lora
  dim: ${lora_rank}  # if lora
  alpha: ${lora_alpha}  # if lora
  use_memory_efficient_lora: false  # if lora
# if lora
step_scheduler:
  max_steps: ${steps}
  num_epochs: null
  global_batch_size: ${global_batch}
  local_batch_size: ${micro_batch}
  ckpt_every_steps: ${steps}
  save_checkpoint_every_epoch: false

distributed:
  strategy: ${strategy}
  activation_checkpointing: ${activation_checkpointing}
  mp_policy: {param_dtype: ${dtype}, reduce_dtype: float32}  # if fsdp

dist_env:
  backend: nccl
  timeout_minutes: ${timeout_minutes}

dataset:
  _target_: samples.Samples
  folder: ${data}
  max_length: ${max_length}
  tokenizer: null

dataloader:
  _target_: torchdata.stateful_dataloader.StatefulDataLoader
  collate_fn: nemo_automodel.components.datasets.utils.default_collater
  num_workers: ${loader_workers}

validation_dataset:  # if evaluates
  _target_: samples.Samples  # if evaluates
  folder: ${data}  # if evaluates
  held_out: true  # if evaluates
# if evaluates
validation_dataloader:  # if evaluates
  _target_: torchdata.stateful_dataloader.StatefulDataLoader  # if evaluates
  collate_fn: nemo_automodel.components.datasets.utils.default_collater  # if evaluates
  batch_size: 4  # if evaluates
# if evaluates
loss_fn:
  _target_: nemo_automodel.components.loss.masked_ce.MaskedCrossEntropy

optimizer:
  _target_: torch.optim.AdamW
  lr: ${learning_rate}
  betas: [0.9, 0.95]
  fused: true
  weight_decay: ${weight_decay}

lr_scheduler:
  lr_decay_style: constant
  lr_warmup_steps: ${warmup_steps}
  lr_decay_steps: 1000000

clip_grad_norm:
  max_norm: ${max_norm}

checkpoint:
  enabled: false
  checkpoint_dir: ${checkpoints}
