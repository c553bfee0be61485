"""What a run has to tell the user besides its findings."""

from dataclasses import dataclass, field

from siteanalysis.model.result import InputFile


@dataclass
class Notes:
    """Warnings, assumptions and inputs, each kept once and in order."""

    warnings: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    inputs: dict[tuple[str, str], InputFile] = field(default_factory=dict)

    def warn(self, sentence: str) -> None:
        """Record something that the user should look into."""
        if sentence not in self.warnings:
            self.warnings.append(sentence)

    def assume(self, sentence: str) -> None:
        """Record a choice that was made for the user."""
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)

    def take(self, other: "Notes") -> None:
        """Record all that another set of notes holds."""
        for sentence in other.warnings:
            self.warn(sentence)
        for sentence in other.assumptions:
            self.assume(sentence)
        self.inputs.update(other.inputs)
