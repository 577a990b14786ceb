# Arguments of AutoModelForCausalLM.from_pretrained.
model:
  pretrained_model_name_or_path: ${base}
  dtype: ${stored_dtype}

# Arguments of PEFT's LoraConfig. Without this section, every weight is trained.  # if lora
lora:  # if lora
  r: ${lora_rank}  # if lora
  lora_alpha: ${lora_alpha}  # if lora
  target_modules: all-linear  # if lora
  task_type: CAUSAL_LM  # if lora
# if lora
data:
  folder: ${data}
  max_length: ${max_length}

# TrainingArguments.
training:
  output_dir: ${checkpoints}
  max_steps: ${steps}
  per_device_train_batch_size: ${micro_batch}
  gradient_accumulation_steps: ${grad_accumulation}
  gradient_checkpointing: ${activation_checkpointing}
  bf16: ${bf16}
  fp16: ${fp16}
  fsdp: ${fsdp}
  learning_rate: ${learning_rate}
  lr_scheduler_type: constant_with_warmup
  warmup_steps: ${warmup_steps}
  adam_beta2: 0.95
  weight_decay: ${weight_decay}
  max_grad_norm: ${grad_clip}
  seed: ${data_seed}
  dataloader_num_workers: ${loader_workers}
  ddp_find_unused_parameters: false
  ddp_timeout: ${timeout_seconds}
  eval_strategy: steps  # if evaluates
  eval_steps: ${steps}  # if evaluates
  per_device_eval_batch_size: 4  # if evaluates
  save_strategy: "no"
  logging_steps: 5
  disable_tqdm: true
  report_to: none
