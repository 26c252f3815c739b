// Prints where the TypeScript compiler says that each of a repository's calls leads, as JSON lines.
const ts = require("../../editors/vscode/node_modules/typescript");

const files = ts.sys.readDirectory(process.argv[2], [".ts", ".tsx"], ["**/node_modules"]);
const program = ts.createProgram(files, {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
});
const checker = program.getTypeChecker();

function place(node) {
  const file = node.getSourceFile();
  return [file.fileName, file.getLineAndCharacterOfPosition(node.getStart()).line + 1];
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const name = node.expression.name ?? node.expression;
    let symbol = ts.isIdentifier(name) ? checker.getSymbolAtLocation(name) : undefined;
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    const definitions = (symbol?.declarations ?? []).map((each) => place(each.name ?? each));
    const [file, line] = place(name);
    console.log(JSON.stringify({ file, line, definitions }));
  }
  ts.forEachChild(node, visit);
}

for (const name of files) visit(program.getSourceFile(name));
