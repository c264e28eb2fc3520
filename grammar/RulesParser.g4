// The syntax of `.rules` and `.graph` files.
//
// Every decision here is LL(1), so the generated parser is plain switches and never runs ANTLR's adaptive
// prediction, which costs more to warm up than a whole run of rulec may take. A test holds us to that. It is
// possible because compiler/syntax/layout.h settles what needs context before the parser sees a token:
//
//   End         ends every statement and item. It stands for a line break or `;`, and is implied before and
//               after a `}` and before the next section on the same line.
//   LastComma   is a comma that nothing follows in its list.
//   SliceColon  is a colon directly inside a subscript.
//   TextStart   is `f"a{`, which holes and TextMiddle, as in `}b{`, follow until TextEnd, as in `}c"`.
//   Name        is also any word below, unless it is reserved or stands where only the keyword makes sense.
//
// No parse tree is built: the labels are all that compiler/syntax reads.
parser grammar RulesParser;

options {
  tokenVocab = Rules;
  contextSuperClass = ArenaContext;
}

@parser::postinclude {
#include "grammar/arena_context.h"
}

// Items. A `.rules` file is a sequence of `item`, and a `.graph` file of `graphLine`.

item
  : ( asDialect=dialectLine | asImport=importLine | asPass=passLine | asRule=ruleItem | asTest=testItem
    | asFunction=functionItem | asPattern=patternItem | asOpSet=opSetItem | asOp=opItem
    | asEnumeration=enumItem | asVariable=variableItem
    ) End
  ;

graphLine : asDialect=dialectLine End | asStatement=statement ;

dialectLine : 'dialect' dialects=nameList ;

importLine : 'import' paths+=String (',' paths+=String)* LastComma? ;

passLine : 'pass' name=Name clauses+=passClause* ;

passClause : 'optional' | ('after' | 'before' | 'with') passes=nameList ;

ruleItem : 'rule' name=Name '{' lines+=ruleLine* '}' ;

ruleLine
  : ('before' | 'let' | 'when' | 'after') body=sectionBody
  | 'priority' sign=('+' | '-')? number=Int End
  | 'changes' words=nameList End
  ;

testItem
  : 'test' ofPass='pass'? name=Name ('with' settings=argumentList)? remark=String? '{' sections+=testSection* '}'
  ;

// In `expect unchanged`, the statement is the lone name `unchanged`.
testSection : ('given' | 'expect') body=sectionBody ;

functionItem : 'fn' name=Name signature=parameterList ('->' result=typeName)? body=helperBody ;

patternItem : 'pattern' name=Name signature=parameterList? body=helperBody ;

helperBody : '=' value=expression | '{' lines+=helperLine* '}' ;

helperLine : ('let' | 'when') body=sectionBody | plain=statement ;

enumItem : 'enum' name=Name '=' members+=Name ('|' members+=Name)* ;

variableItem : ('option' | 'property') name=Name ':' type=typeName ('=' defaultValue=expression)? ;

opSetItem : 'ops' name=Name '=' members=opChoice ;

opItem : 'op' ops=opChoice signature=parameterList traits+=Name* ('->' results=expressionList)? body=helperBody? ;

parameterList : '(' (parameters+=parameter (',' parameters+=parameter)* LastComma?)? ')' ;

parameter : star=('*' | '**')? name=Name ('.' members+=Name)* question='?'? (':' type=typeName)? ('=' defaultValue=expression)? ;

typeName : (name=(Name | 'const') | '[' element=typeName close=']') question='?'? ;

nameList : names+=Name (',' names+=Name)* LastComma? ;

dottedName : Name ('.' Name)* ;

opChoice : '(' names+=dottedName ('|' names+=dottedName)* ')' | names+=dottedName ('|' names+=dottedName)* ;

// Statements.

sectionBody : several=block End | one=statement ;

block : '{' statements+=statement* '}' ;

statement
  : ( left=expressionList (assign='=' right=expressionList ('reading' common=nameList)?)?
    | 'for' loopTargets=forTargetList 'in' iterable=chain body=block
    | 'input' star='*'? target=operand ('=' value=expression)?
    | 'const' target=operand '=' value=expression
    | 'output' left=expressionList?
    | 'opset' domain=dottedName? version=Int
    ) End
  ;

// Expressions, which include patterns and the right-hand sides of a graph.

expressionList : first=expression (',' rest+=expression)* LastComma? ;

expression : star=('*' | '**')? first=chain ('if' conditions+=chain 'else' rest+=chain)* ;

// Operators are listed flat and grouped afterwards. From loosest to tightest:
//
//   or    and    not    == != < <= > >= in is    ??    |    where    ^    &    << >>    + -    * / %
//   unary + - ~    **    like with
//
// `??` and `**` group to the right, and comparisons chain.
chain : first=operand links+=link* ;

link
  : ( 'or' | 'and' | '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | '??'
    | '|' | '^' | '&' | '<<' | '>>' | '+' | '-' | '*' | '/' | '%' | '**' | 'like'
    ) right=operand
  | 'not' 'in' right=operand
  | 'where' name=Name '=' right=operand
  | 'with' settings=argumentList
  | 'is' negation='not'? 'none'
  ;

operand
  : prefixes+=('not' | '+' | '-' | '~')* shared='shared'?
    ( name=Name ('@' callees=opChoice call=argumentList)?
    | literal=(Int | Float | String | 'true' | 'false' | 'none' | 'inf' | 'nan')
    | brackets=group
    | pieces+=TextStart holes+=expression (pieces+=TextMiddle holes+=expression)* pieces+=TextEnd
    )
    suffixes+=suffix* question='?'? (':' type=valueType lateQuestion='?'?)?
  ;

group
  : '(' (contents=expressionList clauses+=forClause*)? ')'
  | '[' (contents=expressionList clauses+=forClause*)? ']'
  ;

forClause : 'for' targets=forTargetList 'in' iterable=chain ('if' conditions+=chain)* ;

forTargetList : targets+=forTarget (',' targets+=forTarget)* LastComma? ;

forTarget : name=Name | '(' nested=forTargetList ')' | '[' nested=forTargetList ']' ;

suffix : '.' member=Name | call=argumentList | '[' subscripts+=subscript (',' subscripts+=subscript)* LastComma? ']' ;

subscript : index=expression bounds=slice? | bounds=slice ;

slice : SliceColon upper=expression? (SliceColon step=expression?)? ;

argumentList : '(' (arguments+=argument (',' arguments+=argument)* LastComma?)? ')' ;

// Before `=`, the expression must be a name, which may be dotted.
argument : first=expression (assign='=' (value=expression | graph=block))? clauses+=forClause* ;

valueType : 'const' tensor=tensorType? | tensor=tensorType ;

tensorType : dtype=Name (open='[' dims=expressionList? ']')? ;
