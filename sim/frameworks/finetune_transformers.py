"""Fine-tunes a Llama with Transformers' Trainer and PEFT. Start it with torchrun, on every node."""

import argparse
from pathlib import Path
from typing import Any

import yaml
from config import Config
from peft import LoraConfig, get_peft_model
from progress import Progress, announce, job, length_settings
from samples import Samples
from torch import Tensor, nn
from torch.distributed.elastic.multiprocessing.errors import record
from transformers import (
    AutoModelForCausalLM,
    LlamaConfig,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
    default_data_collator,
    set_seed,
)


def collate(samples: list[dict[str, list[int]]]) -> dict[str, Tensor]:
    """The labels are shifted already, and shift_labels keeps the model from shifting them again."""
    batch = default_data_collator(samples)
    return {**batch, "shift_labels": batch["labels"]}


class MonitoredTrainer(Trainer):
    progress: Progress

    def training_step(self, model: nn.Module, inputs: dict[str, Tensor], *rest: object) -> Tensor:
        self.progress.before_forward(inputs["labels"])
        loss = super().training_step(model, inputs, *rest)
        if self.accelerator.sync_gradients:
            scaler = self.accelerator.scaler
            self.progress.before_update(scaler.get_scale() if scaler else 1.0)
        return loss

    def compute_loss(self, model: nn.Module, *rest: object, **options: object) -> object:
        loss = super().compute_loss(model, *rest, **options)
        if model.training:
            self.progress.before_backward(loss)
        return loss


class ProgressCallback(TrainerCallback):
    def __init__(self, trainer: MonitoredTrainer, config: Config) -> None:
        self.trainer, self.config = trainer, config
        self.awaits_evaluation = False

    def on_train_begin(self, *_: object, **__: object) -> None:
        trainer = self.trainer
        trainer.progress = Progress(self.config, trainer.model_wrapped, trainer.optimizer)

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self.trainer.progress.after_update()
        self.awaits_evaluation = control.should_evaluate
        if not self.awaits_evaluation:
            self.trainer.progress.end_step()

    def on_evaluate(self, *_: object, metrics: dict[str, float], **__: object) -> None:
        if self.awaits_evaluation:
            self.trainer.progress.end_step(metrics["eval_loss"])
        self.awaits_evaluation = False


def settings_of(
    args: TrainingArguments, model: LlamaConfig, lora: LoraConfig | None
) -> dict[str, Any]:
    return {
        "steps": args.max_steps,
        "micro_batch": args.per_device_train_batch_size,
        "grad_accumulation": args.gradient_accumulation_steps,
        "activation_checkpointing": args.gradient_checkpointing,
        "precision": "bf16" if args.bf16 else "fp16" if args.fp16 else "fp32",
        "parallelism": "fsdp" if args.fsdp else "data",
        "learning_rate": args.learning_rate,
        "layers": model.num_hidden_layers,
        "width": model.hidden_size,
        "heads": model.num_attention_heads,
        "lora_rank": lora.r if lora else 0,
    }


@record
@job()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, required=True, help="the recipe, in YAML")
    options = yaml.safe_load(parser.parse_args().config.read_text("utf-8-sig"))

    args = TrainingArguments(**options["training"])
    set_seed(args.seed)
    model = AutoModelForCausalLM.from_pretrained(**options["model"])
    lora = LoraConfig(**options["lora"]) if options.get("lora") else None
    data = options["data"]
    settings = settings_of(args, model.config, lora) | length_settings(**data)
    config = announce(options, settings, data["folder"])

    if lora:
        model = get_peft_model(model, lora)
        if args.process_index == 0:
            model.print_trainable_parameters()
    trainer = MonitoredTrainer(
        model,
        args,
        data_collator=collate,
        train_dataset=Samples(**data),
        eval_dataset=Samples(data["folder"], held_out=True) if args.do_eval else None,
    )
    trainer.add_callback(ProgressCallback(trainer, config))
    trainer.train()


if __name__ == "__main__":
    main()
