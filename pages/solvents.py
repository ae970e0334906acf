from pages.parts.shell import page
from pages.parts.solvent_browser import browse_catalogue
from pages.parts.solvent_form import manage_own_components
from pages.parts.tabs import open_tab

TABS = {"Catalogue": browse_catalogue, "Your own": manage_own_components}

with page("Solvents") as workspace, open_tab(list(TABS), "solvents_tab") as name:
    TABS[name](workspace)
