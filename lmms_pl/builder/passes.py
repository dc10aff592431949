"""One Transformer's cached passes over annotated text, and the layer weights that they lead to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from torch import Tensor

from lmms_pl.builder.features import FeatureStore
from lmms_pl.builder.lightning.runner import Runner
from lmms_pl.builder.probes import Prober, known_weights
from lmms_pl.builder.profiles import Profile
from lmms_pl.builder.spec import TableSpec
from lmms_pl.corpora.scanner import Scanner
from lmms_pl.corpora.selection import source_for_validation
from lmms_pl.encoders.transformer import TransformerEncoder
from lmms_pl.lexicon.glossary import InventorySource
from lmms_pl.lexicon.inventory import Inventory
from lmms_pl.storage.cache import Cache
from lmms_pl.storage.errors import ConfigError
from lmms_pl.storage.threads import cached_property


@dataclass(frozen=True, eq=False)
class Passes:
    """Gives a spec's feature store, probes and layer weights, each computed on first use."""

    spec: TableSpec
    encoder: TransformerEncoder
    cache: Cache = field(default_factory=Cache)
    # For each corpus that has been read, how often it has each key that its inventory lacks.
    lacking_keys: dict[str, Mapping[str, int]] = field(default_factory=dict)

    def scanner(self, inventory: Inventory) -> Scanner:
        return Scanner(inventory, self.cache, lacking=self.lacking_keys)

    @cached_property
    def store(self) -> FeatureStore:
        options, hardware = self.spec.trainer, self.spec.hardware
        runner = Runner(
            self.encoder.device.type,
            options.devices,
            options.num_nodes,
            hardware.batch_subwords,
            options.callbacks() if options.callbacks else None,
            **options.extra,
        )
        runner.logger = options.logger
        usual = known_weights(self.encoder, self.cache, self.spec.validation.label)
        return FeatureStore(self.encoder, runner, self.cache, usual)

    @cached_property
    def validation_source(self) -> InventorySource:
        return source_for_validation(self.spec.validation.corpus, self.spec.inventory)

    @cached_property
    def validation_scanner(self) -> Scanner:
        """The scanner of the validation corpus, whose inventory may differ from the table's."""
        return self.scanner(self.validation_source.load(self.cache))

    @cached_property
    def prober(self) -> Prober:
        scanner, validation = self.validation_scanner, self.spec.validation
        training, test = validation.training(scanner), validation.test(scanner)
        return Prober(self.store, scanner.inventory, training, test, validation.label)

    @property
    def profile(self) -> Profile:
        """The spec's profile, with `auto` resolved to the method's or the paper's choice."""
        preferred = self.spec.method.profile if self.spec.method else None
        return (self.spec.profile or Profile()).settle(self.spec.purpose, preferred)

    def layer_weights(self, profile: Profile | None = None) -> Tensor:
        """Return the weights `[layers]` of a profile, by default the spec's."""
        profile, layers = profile or self.profile, self.encoder.model.layers
        kind = profile.probe(self.spec.purpose)
        weights = profile.weights(layers, self.prober.run(kind).scores if kind else ())
        if weights.shape != (layers,) or not weights.isfinite().all():
            raise ConfigError(f"profile={profile.name} must give {layers} weights, one a layer.")
        return weights.float()
