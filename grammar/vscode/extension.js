const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = (context) => {
  const server = { command: workspace.getConfiguration("rulec").get("path"), args: ["--lsp"] };
  const client = new LanguageClient("rulec", server, { documentSelector: [{ scheme: "file", language: "rules" }] });
  context.subscriptions.push(client);
  return client.start();
};
