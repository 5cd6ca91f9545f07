contract Vault {
    address owner;
    mapping(address => uint) held;

    constructor() {
        owner = msg.sender;
    }

    modifier onlyOwner() {
        if (msg.sender != owner) revert("not the owner");
        _;
    }

    function sweep(address[] memory accounts, uint least) external onlyOwner returns (uint total) {
        for (uint i = 0; i < accounts.length; i++) {
            if (held[accounts[i]] > 0 && held[accounts[i]] < least) {
                total += held[accounts[i]];
            }
        }
        return total > 100 ? 100 : total;
    }
}
