"""Routes for a campaign's tokens."""

from fewruns.schemas.tokens import IssuedToken, NewToken, TokenList, TokenView
from fewruns.server.api.calls import CAMPAIGN, Owner, new_router
from fewruns.server.campaigns import access

router = new_router("Tokens")


@router.post(CAMPAIGN + "/tokens", status_code=201)
async def create_token(call: Owner, body: NewToken) -> IssuedToken:
    """A reader may look. A worker may also ask and report. An owner may also change, correct and share."""
    return await access.issue(call, body)


@router.get(CAMPAIGN + "/tokens")
async def list_tokens(call: Owner) -> TokenList:
    return await access.issued(call)


@router.delete(CAMPAIGN + "/tokens/{token_name}")
async def revoke_token(call: Owner, token_name: str) -> TokenView:
    return await access.revoke(call, token_name)
