import pytest


@pytest.fixture
def new_tab(browser, counter):
    from tests.app.tabs import tabs_on

    with tabs_on(browser, counter.address) as open_tab:
        yield open_tab
