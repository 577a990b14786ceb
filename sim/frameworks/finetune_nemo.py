"""Fine-tunes a Llama with NeMo AutoModel's own recipe. Start it with torchrun, on every node."""

import os
from typing import Any

import torch.distributed as dist
from nemo_automodel.components.config._arg_parser import parse_args_and_load_config
from nemo_automodel.components.config.loader import ConfigNode
from nemo_automodel.components.loggers.metric_logger import MetricsSample
from nemo_automodel.components.training import utils as training_utils
from nemo_automodel.recipes.llm.train_ft import TrainFinetuneRecipeForNextTokenPrediction
from progress import Progress, announce, job, length_settings
from torch import Tensor, nn
from torch.distributed.elastic.multiprocessing.errors import record
from transformers import AutoConfig


class MonitoredRecipe(TrainFinetuneRecipeForNextTokenPrediction):
    progress: Progress

    def monitor(self, progress: Progress) -> None:
        self.progress = progress
        self.loss_fn.register_forward_hook(self.on_loss)

    def on_loss(self, _: object, __: object, loss: Tensor) -> None:
        if self.model_parts[0].training:
            # The recipe has divided it by the labels of all the ranks.
            self.progress.before_backward(loss * dist.get_world_size())

    def _forward_backward_step(self, idx: int, batch: dict[str, Tensor], **options: object) -> None:
        is_training = self.model_parts[0].training
        if is_training:
            self.progress.before_forward(batch["labels"])
        super()._forward_backward_step(idx, batch, **options)
        if is_training and idx + 1 == options["num_batches"]:
            self.progress.before_update()

    def log_train_metrics(self, log_data: MetricsSample) -> None:
        self.progress.after_update()
        super().log_train_metrics(log_data)
        if not (self.step_scheduler.is_val_step and "default" in self.val_dataloaders):
            self.progress.end_step()

    def log_val_metrics(self, name: str, log_data: MetricsSample, *rest: object) -> None:
        super().log_val_metrics(name, log_data, *rest)
        if name == "default":
            self.progress.end_step(log_data.metrics["val_loss"])

    def _make_progress_bar(self) -> None:
        """The output goes to a file."""


def sum_of_squares(tensors: list[Tensor]) -> Tensor:
    return nn.utils.get_total_norm(tensors).double().square()


def settings_of(cfg: ConfigNode) -> dict[str, Any]:
    model = AutoConfig.from_pretrained(cfg.get("model.pretrained_model_name_or_path"))
    micro_batch = cfg.get("step_scheduler.local_batch_size", 1)
    one_pass = micro_batch * int(os.environ["WORLD_SIZE"])
    return {
        "steps": cfg.get("step_scheduler.max_steps"),
        "micro_batch": micro_batch,
        "grad_accumulation": max(1, cfg.get("step_scheduler.global_batch_size", 32) // one_pass),
        "activation_checkpointing": bool(cfg.get("distributed.activation_checkpointing", False)),
        "precision": "fp32" if "32" in str(cfg.get("model.torch_dtype")) else "bf16",
        "parallelism": "data" if cfg.get("distributed.strategy") == "ddp" else "fsdp",
        "learning_rate": cfg.get("optimizer.lr"),
        "layers": model.num_hidden_layers,
        "width": model.hidden_size,
        "heads": model.num_attention_heads,
        "lora_rank": cfg.get("peft.dim", 0),
    }


@record
@job()
def main() -> None:
    if os.environ.get("TRITON_INTERPRET"):
        # NeMo's Triton kernel for the gradient's norm takes seconds when it is interpreted.
        training_utils.multi_tensor_sumsq = sum_of_squares
    cfg = parse_args_and_load_config()
    data = cfg.get("dataset.folder")
    settings = settings_of(cfg) | length_settings(data, cfg.get("dataset.max_length"))
    config = announce(cfg.to_yaml_dict(use_orig_values=True), settings, data)

    recipe = MonitoredRecipe(cfg)
    recipe.setup()
    recipe.monitor(Progress(config, recipe.model_parts[0], recipe.optimizer[0]))
    recipe.run_train_validation_loop()


if __name__ == "__main__":
    main()
