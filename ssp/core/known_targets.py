"""The targets that a table's column is known to hold by its name."""

import re

from ssp.core.targets import SS3, SS8, Angles, Numbers, States, Target

RSA = Numbers.evenly("rsa", 0, 1, bins=20)
PHI = Angles("phi")
PSI = Angles("psi")
DISORDER = States("disorder", "01")
MEMBRANE = States("membrane", "HBSio")

# After a column's name, this says that its numbers are angles.
ANGLE_MARK = ":angle"
_OTHER_ANGLES = re.compile("omega|theta|tau|chi[1-5]?")

_targets: dict[str, Target] = {target.name: target for target in (SS8, SS3, RSA, PHI, PSI, DISORDER, MEMBRANE)}


def known_target(name: str) -> Target | None:
    """The target of a column with this name, in any case; None if the column is the user's own.

    Examples
    --------
    >>> known_target("PHI"), known_target("kappa:angle"), known_target("kappa")
    (Angles(name='phi', bins=36), Angles(name='kappa', bins=36), None)
    """
    name = name.strip()
    if name.lower().endswith(ANGLE_MARK):
        return Angles(name[: -len(ANGLE_MARK)].strip())
    if _OTHER_ANGLES.fullmatch(name.lower()):
        return _targets.get(name.lower(), Angles(name.lower()))
    return _targets.get(name.lower())


def column_heading(target: Target) -> str:
    """Its name, marked if it is an angle that the name does not show."""
    unknown_angle = isinstance(target, Angles) and not isinstance(known_target(target.name), Angles)
    return target.name + ANGLE_MARK if unknown_angle else target.name


def register_target(target: Target) -> None:
    """Read every column of this target's name as this target, from now on.

    Parameters
    ----------
    target
        An instance of :class:`States`, :class:`Numbers`, :class:`Angles` or a subclass of your own.

    Examples
    --------
    >>> ssp.register_target(ssp.Numbers.evenly("plddt", 0, 100, bins=10))
    >>> len(known_target("pLDDT"))
    10
    """
    if not isinstance(target, Target):
        raise TypeError(f"register an instance of ssp.Target, not {target!r}")
    _targets[target.name.strip().lower()] = target
