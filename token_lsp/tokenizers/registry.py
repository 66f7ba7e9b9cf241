"""Picks the profile for a model, loads each profile once, and knows what stands in for it."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from token_lsp.models import names
from token_lsp.models.catalog import Model
from token_lsp.text import printable, quoted
from token_lsp.tokenizers import families, plugins
from token_lsp.tokenizers.estimate import estimate
from token_lsp.tokenizers.file_tokenizer import open_tokenizer
from token_lsp.tokenizers.profile import BUILT_IN_PRIORITY, Accuracy, Profile, Tokenizer, Unavailable
from token_lsp.tokenizers.sources import LocalFile

_RETRY_SECONDS = 5  # Downloads have a longer pause of their own.


@dataclass(frozen=True)
class Wanted:
    """What the settings ask for."""

    name: str | None  # The model's id or, for an unknown one, its name as written.
    model: Model | None = None  # From the catalog.
    tokenizer: str | LocalFile | None = None  # The `tokenizer` setting.
    pattern: str | None = None

    @property
    def typed_repository(self) -> str | None:
        """A repository on the hub that the user named, which may be only half typed."""
        if isinstance(self.tokenizer, str) and self.tokenizer.startswith("hf:"):
            return self.tokenizer.removeprefix("hf:")
        on_hub = self.name and not (self.model or self.tokenizer) and names.may_be_on_the_hub(self.name)
        return self.name if on_hub else None


_plugins_lock = threading.Lock()
_load_locks: defaultdict[Profile, threading.Lock] = defaultdict(threading.Lock)
_loaded: dict[Profile, Tokenizer] = {}
_ready: dict[Wanted, Tokenizer] = {}
_failures: dict[Wanted, tuple[float, str]] = {}


def plugin_profiles() -> list[Profile]:
    with _plugins_lock:
        return [profile for plugin in plugins.started() for profile in plugin.profiles]


def _by_id(profile_id: str) -> Profile | None:
    candidates = [p for p in (*families.PROFILES, *plugin_profiles()) if p.id.lower() == profile_id.lower()]
    return max(candidates, key=lambda profile: profile.priority, default=None)


@cache
def _file_profile(source: LocalFile) -> Profile:
    id_ = f"file:{printable(source.path.name)}"
    return Profile(id=id_, matches=lambda _: False, load=partial(open_tokenizer, id_, source))


@lru_cache(maxsize=1024)
def profile_for(wanted: Wanted) -> Profile | None:
    """None if there is no tokenizer to be had. This may wait for plugins."""
    if isinstance(wanted.tokenizer, LocalFile):
        return _file_profile(wanted.tokenizer)
    if wanted.tokenizer and not wanted.typed_repository:
        return _by_id(wanted.tokenizer)
    built_in = None
    if wanted.typed_repository:
        built_in = families.hub_profile(wanted.typed_repository, wanted.pattern)
    elif wanted.model:
        built_in = families.profile_for(wanted.model)
    if wanted.tokenizer or not wanted.name:
        return built_in
    rivals = [p for p in plugin_profiles() if not built_in or p.priority > BUILT_IN_PRIORITY]
    by_priority = sorted(rivals, key=lambda profile: -profile.priority)
    return next((profile for profile in by_priority if profile.matches(wanted.name)), built_in)


def doubt_about(wanted: Wanted, profile: Profile) -> Accuracy | None:
    """What to say of the profile's counts, if it is not known to be this model's tokenizer."""
    if not wanted.model:
        return None
    own = families.profile_for(wanted.model)
    if profile is own:
        return families.doubt_about(wanted.model, profile)
    # A user may well have a copy of a published tokenizer, but not of a closed or built-in one.
    cannot_be_a_copy = profile in families.PROFILES or wanted.model.maker in ("openai", "anthropic")
    if wanted.tokenizer and cannot_be_a_copy and not profile.approximate:
        reason = f"`tokenizer` is set to {profile.id}, which is not {wanted.name}'s own; unset it or `model`"
        return Accuracy("estimated", reason, 1.7)
    return None


def stand_in(wanted: Wanted, reason: str, *, quick: bool = False) -> Tokenizer:
    relative = bool(wanted.model and not _is_measured(wanted.model))
    family = families.estimate_family(wanted.model)
    return replace(estimate(family, reason, quick=quick, relative=relative), is_stand_in=True)


def _is_measured(model: Model) -> bool:
    own = families.profile_for(model)
    return own is not None and families.doubt_about(model, own) is None


def _why_no_profile(wanted: Wanted) -> str:
    if wanted.tokenizer:
        return f"no profile has the id {quoted(wanted.tokenizer)}; `token-lsp doctor` lists them"
    if wanted.model:
        hint = "; `token-lsp count --provider` asks Google" if wanted.model.id.startswith("gemini") else ""
        return f"no tokenizer is published for {wanted.name}{hint or '; set `tokenizer` if you have it'}"
    return f"the model {quoted(wanted.name)} is unknown; name a known one, or set `tokenizer`"


def is_loaded(wanted: Wanted) -> bool:
    return wanted in _ready


def ready(wanted: Wanted) -> Tokenizer | None:
    """The tokenizer or its stand-in, or None if `load` must run first. Never waits for anything slow."""
    if found := _ready.get(wanted):
        return found
    until, reason = _failures.get(wanted, (0.0, ""))
    if time.monotonic() < until:
        return stand_in(wanted, reason)
    if not plugins.installed():
        profile = profile_for(wanted)
        if profile is None or (profile in families.PROFILES and profile.id not in families.REMOTES):
            return load(wanted)
    return None


def load(wanted: Wanted) -> Tokenizer:
    """Waits for plugins and downloads. What cannot be had gives an estimate with the reason."""
    profile = profile_for(wanted)
    if profile is None:
        return _keep(wanted, stand_in(wanted, _why_no_profile(wanted)))
    try:
        with _load_locks[profile]:
            if profile not in _loaded:
                tokenizer = profile.load()
                assert isinstance(tokenizer, Tokenizer)  # A plugin's function is wrapped before it gets here.
                _loaded[profile] = tokenizer
    except Unavailable as failure:
        _failures[wanted] = (time.monotonic() + _RETRY_SECONDS, str(failure))
        return stand_in(wanted, str(failure))
    doubt = doubt_about(wanted, profile)
    return _keep(wanted, replace(_loaded[profile], accuracy=doubt, split=None) if doubt else _loaded[profile])


def _keep(wanted: Wanted, tokenizer: Tokenizer) -> Tokenizer:
    _ready[wanted] = tokenizer
    return tokenizer
